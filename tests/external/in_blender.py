"""Run inside Blender by blender.py: imports the files, and notes what is where at each time."""

import json
from pathlib import Path

import bpy
from io_anim_bvh import import_bvh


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


def character_at(frame):
    """A character with no skin has objects for joints."""
    bones = joints_at(frame)
    objects = {each.name: list(each.matrix_world.translation) for each in bpy.data.objects}
    # By place, since Blender makes up names for targets that UniVRM names on the primitives.
    shapes = {
        keys.user.name: [block.value for block in keys.key_blocks[1:]]
        for keys in bpy.data.shape_keys
    }
    return {"joints": objects | bones, "shapes": shapes}


def import_gltf(path):
    bpy.ops.wm.read_factory_settings(use_empty=True)
    # With any other shading, Blender 3.4 needs an older numpy than Debian 12 has.
    bpy.ops.import_scene.gltf(filepath=path, import_shading="FLAT")


times = json.loads(Path("times.json").read_text())
found = {}

import_gltf("take.glb")
rate = bpy.context.scene.render.fps
for keys in bpy.data.shape_keys:
    for block in keys.key_blocks:
        block.slider_min, block.slider_max = -10, 10
found["gltf"] = [joints_at(time * rate) for time in times["body"]]
found["shapes"] = [shapes_at(time * rate) for time in times["face"]]

import_gltf("performed.glb")
found["character"] = [character_at(time * rate) for time in times["body"]]

bpy.ops.wm.read_factory_settings(use_empty=True)
# Blender 3.4 opens every BVH with the mode "rU", which Python 3.11 no longer has. "r" is the same.
import_bvh.open = lambda path, mode: open(path, mode.replace("U", ""))
bpy.ops.import_anim.bvh(filepath="body.bvh", global_scale=0.01)
found["bvh"] = [joints_at(row + 1) for row in range(len(times["body"]))]

Path("found.json").write_text(json.dumps(found))
