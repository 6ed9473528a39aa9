"""Run inside Blender by blender.py: imports the files, and notes what is where at each time."""

import json
from pathlib import Path

import bpy


def go_to(frame):
    bpy.context.scene.frame_set(int(frame), subframe=frame % 1)


def joints_at(frame):
    go_to(frame)
    return {
        bone.name: list(armature.matrix_world @ bone.head)
        for armature in bpy.data.objects
        if armature.type == "ARMATURE"
        for bone in armature.pose.bones
    }


def shapes_at(frame):
    go_to(frame)
    return {block.name: block.value for keys in bpy.data.shape_keys for block in keys.key_blocks}


times = json.loads(Path("times.json").read_text())
found = {}

bpy.ops.wm.read_factory_settings(use_empty=True)
rate = bpy.context.scene.render.fps
# With any other shading, Blender 3.4 needs an older numpy than Debian 12 has.
bpy.ops.import_scene.gltf(filepath="take.glb", import_shading="FLAT")
for keys in bpy.data.shape_keys:
    for block in keys.key_blocks:
        block.slider_min, block.slider_max = -10, 10
found["gltf"] = [joints_at(time * rate) for time in times["body"]]
found["shapes"] = [shapes_at(time * rate) for time in times["face"]]

bpy.ops.wm.read_factory_settings(use_empty=True)
try:
    bpy.ops.import_anim.bvh(filepath="body.bvh", global_scale=0.01, frame_start=0)
    found["bvh"] = [joints_at(frame) for frame in range(len(times["body"]))]
except RuntimeError as error:
    print(error)

Path("found.json").write_text(json.dumps(found))
