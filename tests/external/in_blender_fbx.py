"""Run inside Blender by fbx.py: notes what is where in each frame of some FBX files, or writes a
.glb as FBX in several ways."""

import json
import sys
from pathlib import Path
from typing import Any

import bpy
import numpy

EXPORTS: dict[str, dict[str, Any]] = {
    "default": {},
    "z-up": {"axis_up": "Z", "axis_forward": "Y", "apply_scale_options": "FBX_SCALE_ALL"},
    "x-up": {"axis_up": "X", "axis_forward": "Z", "bake_anim_step": 0.5},
}


def note_frame(frame: float) -> dict[str, Any]:
    bpy.context.scene.frame_set(int(frame // 1), subframe=frame % 1)
    places = {thing.name: thing.matrix_world.translation for thing in bpy.data.objects}
    for armature in (thing for thing in bpy.data.objects if thing.type == "ARMATURE"):
        places |= {bone.name: armature.matrix_world @ bone.head for bone in armature.pose.bones}
    return {
        "places": {name: [x, z, -y] for name, (x, y, z) in places.items()},
        "shapes": {key.name: key.value for keys in bpy.data.shape_keys for key in keys.key_blocks},
    }


def read(path: str, times: list[float]) -> list[dict[str, Any]]:
    bpy.ops.wm.read_factory_settings(use_empty=True)
    bpy.ops.import_scene.fbx(filepath=path, anim_offset=0)
    # It does not place what is hidden.
    for thing in bpy.data.objects:
        thing.hide_viewport = False
    # Blender joins a bone to its parent if it can, and then ignores its translation.
    for armature in [thing for thing in bpy.data.objects if thing.type == "ARMATURE"]:
        bpy.context.view_layer.objects.active = armature
        bpy.ops.object.mode_set(mode="EDIT")
        for bone in armature.data.edit_bones:
            bone.use_connect = False
        bpy.ops.object.mode_set(mode="OBJECT")
    for keys in bpy.data.shape_keys:
        for key in keys.key_blocks:
            key.slider_min, key.slider_max = -10, 10
    render = bpy.context.scene.render
    start = min(action.frame_range[0] for action in bpy.data.actions)
    return [note_frame(start + time * render.fps / render.fps_base) for time in times]


def write(path: str) -> None:
    bpy.ops.wm.read_factory_settings(use_empty=True)
    bpy.ops.import_scene.gltf(filepath=path)
    bpy.context.scene.frame_start, bpy.context.scene.frame_end = 0, 24
    for name, options in EXPORTS.items():
        bpy.ops.export_scene.fbx(
            filepath=f"{name}.fbx",
            bake_anim_use_all_actions=False,
            bake_anim_use_nla_strips=False,
            **options,
        )


numpy.__dict__.setdefault("bool", bool)
if sys.argv[-1].endswith(".glb"):
    write(sys.argv[-1])
else:
    asked = json.loads(Path(sys.argv[-1]).read_text())
    Path("found.json").write_text(json.dumps({path: read(path, asked[path]) for path in asked}))
