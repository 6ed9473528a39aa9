#!/usr/bin/env bash
# Has the Khronos validator check the files given, or else a set of exports. In the files that follow
# --character FILE, the errors that this character has too do not count. Needs Node.js.
#
#   meson devenv -C build -w "$PWD" tests/external/validate-gltf.sh [[--character FILE] FILE...]...
set -euo pipefail

here=$(cd "$(dirname "$0")" && pwd)
NODE_PATH=$("$here/npm.sh")
export NODE_PATH
(($# == 0)) || exec node "$here/validate.js" "$@"

work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

export_glb() {
  local name=$1
  shift
  gst-launch-1.0 -q "$@" ! filesink location="$work/$name.glb"
}

for pattern in avatar face objects; do
  export_glb "$pattern" plugtestsrc pattern="$pattern" num-buffers=90 ! pluggltfenc
  export_glb "$pattern-cubic" plugtestsrc pattern="$pattern" num-buffers=90 ! \
    pluggltfenc cubic=true distance-tolerance=0.005
done
export_glb empty plugtestsrc num-buffers=0 ! pluggltfenc
export_glb one-frame plugtestsrc num-buffers=1 ! pluggltfenc
export_glb two-streams plugtestsrc num-buffers=60 ! gltf. \
  plugtestsrc pattern=face num-buffers=90 ! pluggltfenc name=gltf

cat >"$work/awkward.json" <<'JSON'
{"header": {
  "gaps": [[0.1, 1]],
  "nodes": [
    {"name": "flat \"\u001b 顔", "scale": [0, 1, 1], "rotation": [0, 0, 0, 0]},
    {"name": "b", "parent": 0, "translation": ["NaN", 1, 0]},
    {"name": "b", "scale": [-1, 2, 3]}],
  "properties": {
    "turn": {"kind": "rotation", "node": 1},
    "parent": {"kind": "discrete", "node": 1},
    "active": {"kind": "discrete", "node": 2}}},
 "frames": {
  "0": {"turn": [0, 3, 0, 4], "a": "NaN"},
  "1": {"turn": ["NaN", 0, 0, 1], "parent": 2, "a": 1e30},
  "30": {"turn": [0, 0, 0, -1], "active": 0}}}
JSON
export_glb awkward filesrc location="$work/awkward.json" ! plugjsondec ! pluggltfenc

cd "$work"
"$here/../../pipelines/make-character.py" me.vrm
gst-launch-1.0 -q plugtestsrc num-buffers=90 ! plugbvhenc ! filesink location=body.bvh \
  plugtestsrc pattern=face num-buffers=90 ! plugcsvenc dialect=livelink ! filesink location=face.csv
plug convert body.bvh face.csv -o take.vrma
plug convert body.bvh -o body.vrma
plug convert face.csv -o face.vrma
mkdir on-me
plug convert body.bvh face.csv --character me.vrm -o on-me/take.glb
plug convert face.csv --character me.vrm -o on-me/face.glb

node "$here/validate.js" ./*.glb ./*.vrma me.vrm --character me.vrm on-me/*.glb
