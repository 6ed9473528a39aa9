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

script=$(
  cat <<'PYTHON'
import os
import sys

import bpy
import numpy

source, target, wanted = sys.argv[-3:]
# Blender 3.4 uses a name that its numpy may have lost.
numpy.__dict__.setdefault("bool", bool)


def load(rate):
    """Returns the times of the keys, in seconds."""
    bpy.ops.wm.read_factory_settings(use_empty=True)
    render = bpy.context.scene.render
    render.fps = round(rate)
    bpy.ops.import_scene.gltf(filepath=os.path.abspath(source))
    owners = [owner.animation_data for owner in (*bpy.data.objects, *bpy.data.shape_keys)]
    curves = [curve for data in owners if data and data.action for curve in data.action.fcurves]
    if not curves:
        sys.exit(f"{source} has no animation")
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
print(f"{target}: {scene.frame_end + 1} frames at {rate} a second", file=sys.stderr)
PYTHON
)

"${BLENDER:-blender}" --background --factory-startup --python-exit-code 1 --python-expr "$script" \
  -- "$1" "$2" "${RATE:-}" >/dev/null
