#!/usr/bin/env bash
# A .glb, with its meshes and its first animation, to FBX through Blender.
#
#   [RATE=30] [BLENDER=blender] to-fbx.sh IN.glb OUT.fbx
#
# Without RATE it takes the lowest common rate that has a frame on every key, or else 60.
set -euo pipefail

if (($# != 2)); then
  echo "usage: [RATE=30] $0 IN.glb OUT.fbx" >&2
  exit 2
elif [[ -e $2 ]]; then
  echo "$0: $2 exists" >&2
  exit 1
fi

fail() {
  echo "$0: $1" >&2
  exit 1
}

blender=${BLENDER:-blender}
[[ -f $1 && -r $1 ]] || fail "$1 is not a file that can be read"
[[ $(head -c 4 -- "$1" | tr -d '\0') == glTF || ${1,,} == *.gltf ]] ||
  fail "$1 is not a .glb; make one with: plug convert $1 --character FILE -o OUT.glb"
[[ -d $(dirname -- "$2") ]] || fail "the folder of $2 does not exist"
[[ ${RATE:-30} =~ ^[1-9][0-9]*$ ]] || fail "RATE must be a whole number of frames a second"
command -v "$blender" >/dev/null || fail "$blender is not installed; BLENDER=PATH names it"

script=$(
  cat <<'PYTHON'
import os
import sys

import bpy
import numpy

source, target, wanted = sys.argv[-3:]
# Blender 3.4 uses a name that its numpy may have lost.
numpy.__dict__.setdefault("bool", bool)


def say(text):
    os.write(3, os.fsencode(text + "\n"))


def fail(text):
    say(text)
    os._exit(3)


def find_cause(error):
    """An operator's error may be a whole traceback, with its place after it."""
    lines = [line for line in str(error).splitlines() if line and not line.startswith("Location:")]
    if "draco" in str(error).lower():
        return "it cannot decode Draco; use a character with uncompressed meshes"
    if "meshopt" in str(error):
        return "it cannot decode meshopt compression; use a character with uncompressed meshes"
    return lines[-1].removeprefix("Error: ")


def load(rate):
    """Returns the times of the keys, in seconds."""
    bpy.ops.wm.read_factory_settings(use_empty=True)
    render = bpy.context.scene.render
    render.fps = round(rate)
    try:
        bpy.ops.import_scene.gltf(filepath=os.path.abspath(source))
    except RuntimeError as error:
        fail(f"{source}: Blender failed to import it: {find_cause(error)}")
    owners = [owner.animation_data for owner in (*bpy.data.objects, *bpy.data.shape_keys)]
    curves = [curve for data in owners if data and data.action for curve in data.action.fcurves]
    if not curves:
        fail(f"{source} has no animation")
    return numpy.unique([key.co.x for curve in curves for key in curve.keyframe_points]) / render.fps


def fits(times, rate):
    return numpy.abs(times * rate - numpy.round(times * rate)).max() < 0.02


if wanted:
    rate = int(wanted)
else:
    times = load(30)
    rate = next((n for n in (30, 24, 25, 48, 50, 60, 90, 100, 120, 240) if fits(times, n)), 60)
times = load(rate)
scene = bpy.context.scene
scene.name = os.path.splitext(os.path.basename(target))[0]
scene.frame_start, scene.frame_end = 0, int(numpy.ceil(times[-1] * rate - 0.02))
for keys in bpy.data.shape_keys:
    for block in keys.key_blocks:
        block.slider_min, block.slider_max = -10, 10

bpy.ops.export_scene.fbx(
    filepath=os.path.abspath(target),
    add_leaf_bones=False,
    use_mesh_modifiers=False,  # applying them would lose the shape keys
    path_mode="COPY",
    embed_textures=True,
    bake_anim_simplify_factor=0,
    bake_anim_use_all_actions=False,
    bake_anim_use_nla_strips=False,
)
say(f"{target}: {scene.frame_end + 1} frames at {rate} a second")
PYTHON
)

# The script speaks on descriptor 3, and exits with 3 once it has given a cause. Blender's own
# output is shown only for any other failure.
exec 3>&2
log=$("$blender" --background --factory-startup --python-exit-code 1 --python-expr "$script" \
  -- "$1" "$2" "${RATE:-}" 2>&1) || {
  (($? == 3)) || fail "Blender failed, and its last words were:"$'\n'"$(tail -n 8 <<<"$log")"
  exit 1
}
