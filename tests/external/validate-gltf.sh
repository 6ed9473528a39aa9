#!/usr/bin/env bash
# Exports a set of takes, and has the Khronos validator check them and any .glb files given.
# Needs Node.js, and installs npm's gltf-validator in a temporary folder.
#
#   meson devenv -C build -w "$PWD" tests/external/validate-gltf.sh [FILE.glb...]
set -euo pipefail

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

npm install --silent --prefix "$work" gltf-validator
NODE_PATH=$work/node_modules node - "$work"/*.glb "$@" <<'JS'
const fs = require("fs");
const path = require("path");
const validator = require("gltf-validator");

(async () => {
  for (const file of process.argv.slice(2)) {
    const { issues } = await validator.validateBytes(new Uint8Array(fs.readFileSync(file)));
    console.log(`${path.basename(file)}: ${issues.numErrors} errors, ${issues.numWarnings} warnings`);
    for (const issue of issues.messages.filter((issue) => issue.severity < 2).slice(0, 10))
      console.log(`  ${issue.pointer}: ${issue.message}`);
    if (issues.numErrors > 0) process.exitCode = 1;
  }
})();
JS
