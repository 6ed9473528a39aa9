"""Run inside Blender by fbx.py: notes what is where in each frame of some FBX files, or writes a
.glb as FBX in several ways."""

import json
import sys
from pathlib import Path
from typing import Any

import bpy
import numpy
from io_scene_fbx import parse_fbx

TICKS = 46186158000
CUBIC = 0x8

EXPORTS: dict[str, dict[str, Any]] = {
    "default": {},
    "z-up": {"axis_up": "Z", "axis_forward": "Y", "apply_scale_options": "FBX_SCALE_ALL"},
    "x-up": {"axis_up": "X", "axis_forward": "Z", "bake_anim_step": 0.5},
}


def list_cubic_spans(path: str) -> dict[str, list[tuple[float, float]]]:
    """By node, the seconds between cubic keys that move it. Blender takes those for lines."""
    top = {record.id: record for record in parse_fbx.parse(path)[0].elems}
    objects = {record.props[0]: record for record in top[b"Objects"].elems}
    children: dict[int, list[int]] = {}
    for link in top[b"Connections"].elems:
        children.setdefault(link.props[2], []).append(link.props[1])
    spans: dict[str, list[tuple[float, float]]] = {}

    def below(number: int, kind: bytes) -> list[int]:
        return [child for child in children.get(number, []) if objects[child].id == kind]

    def visit(model: int, inherited: list[tuple[float, float]]) -> None:
        found = spans[objects[model].props[1].split(b"\0")[0].decode()] = list(inherited)
        for channel in below(model, b"AnimationCurveNode"):
            for curve in below(channel, b"AnimationCurve"):
                keys = {record.id: record.props[0] for record in objects[curve].elems}
                times = numpy.divide(keys[b"KeyTime"], TICKS)
                flags = numpy.repeat(keys[b"KeyAttrFlags"], keys[b"KeyAttrRefCount"])
                if numpy.ptp(keys[b"KeyValueFloat"]) > 0:
                    found += [(a, b) for a, b, flag in zip(times, times[1:], flags) if flag & CUBIC]
        for child in below(model, b"Model"):
            visit(child, found)

    for root in below(0, b"Model"):
        visit(root, [])
    return spans


def note_frame(frame: float, spans: dict[str, list[tuple[float, float]]]) -> dict[str, Any]:
    bpy.context.scene.frame_set(int(frame // 1), subframe=frame % 1)
    places = {thing.name: thing.matrix_world.translation for thing in bpy.data.objects}
    for armature in (thing for thing in bpy.data.objects if thing.type == "ARMATURE"):
        places |= {bone.name: armature.matrix_world @ bone.head for bone in armature.pose.bones}
    time = frame * bpy.context.scene.render.fps_base / bpy.context.scene.render.fps
    unsure = {name for name in spans if any(a + 1e-4 < time < b - 1e-4 for a, b in spans[name])}
    return {
        "places": {name: [x, z, -y] for name, (x, y, z) in places.items() if name not in unsure},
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
    spans = list_cubic_spans(path)
    return [note_frame(start + time * render.fps / render.fps_base, spans) for time in times]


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
