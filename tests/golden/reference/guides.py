"""The changes that would undo a parent's motion: docs/format-joints.md, "Guides".

Each component is an array of float32 with an item for each frame, as numpy may widen a lone one.
"""

from typing import Any

import numpy as np

from .header import Header, Kind
from .wire import Bits32, Quaternion, multiply

Vector = Any
LAG, BATCH, N_TAPS = 17, 16, 5


def cross(a: Vector, b: Vector) -> Vector:
    (ax, ay, az), (bx, by, bz) = a, b
    return ay * bz - az * by, az * bx - ax * bz, ax * by - ay * bx


def rotate(q: Quaternion, v: Vector) -> Vector:
    d = [c + c for c in cross(q[:3], v)]
    return [vi + di * q[3] + ci for vi, di, ci in zip(v, d, cross(q[:3], d))]


def repeated(values: Any, length: int) -> Any:
    return np.tile(np.asarray(values, np.float32), (length, 1)).T


def lineage(header: Header, node: int | None) -> list[int]:
    """A node and its ancestors, from the root down."""
    return [] if node is None else [*lineage(header, header.nodes[node].parent), node]


@np.errstate(all="ignore")
def locate(header: Header, frames: Bits32, joint: int | None) -> tuple[Vector, Quaternion]:
    """The origin of a node in the world, and the rotation of its parent."""
    places = {(each.node, each.kind): each.place for each in header.properties}

    def part(node: int, kind: Kind) -> Any:
        if (node, kind) in places:
            return frames[:, places[node, kind]].view(np.float32).T
        return repeated(header.nodes[node].rest[kind].view(np.float32), len(frames))

    origin, world = repeated((0, 0, 0), len(frames)), repeated((0, 0, 0, 1), len(frames))
    size = np.ones(len(frames), np.float32)
    for node in lineage(header, joint):
        origin = origin + np.array(rotate(world, part(node, Kind.TRANSLATION))) * size
        if node != joint:
            world = multiply(world, part(node, Kind.ROTATION))
            size = size * part(node, Kind.SCALE)[0]
    return origin, world


def changes(v: Vector, y: Any, z: Any, r: Any) -> Vector:
    vx, vy, vz = v
    near = 1 - r
    twist = vx + (z * vy - y * vz) * (2 / np.maximum(near, 0.25))
    along, around = y * vy + z * vz, vx + twist
    return near * vy + 2 * (y * along - z * around), near * vz + 2 * (z * along + y * around), twist


def filters(weights: list[int]) -> Any:
    """The taps for each guide, from the weights of the terms 2 to 17."""
    taps = np.zeros((2, N_TAPS), np.float32)
    for (n, k, m), weight in zip(np.ndindex(2, 4, 2), weights):
        taps[n, k] += 16 * weight
        if m == 0:
            taps[n, k + 1] -= 16 * weight
    return taps


class Guides:
    """Channels are in the grid's order here: the first swing, the second, and the twist."""

    @np.errstate(all="ignore")
    def __init__(
        self, pose: tuple[Vector, Quaternion], outer: Quaternion, lever: int, steps: list[float]
    ) -> None:
        origin, world = np.array(pose[0]), pose[1]
        self.steps, self.length = steps, origin.shape[1]
        ahead = np.array(multiply(world, repeated(outer, self.length)))
        undo = [*-ahead[:3], ahead[3]]
        # What rolls round into frame 0 is never used.
        *back, back_w = multiply(undo, list(np.roll(ahead, 1, axis=1)))
        self.turn = np.array(back) * np.where(back_w < 0, -2, 2).astype(np.float32)
        moved = np.roll(origin, 1, axis=1) - origin
        self.shift = np.array(rotate(undo, moved)) * np.float32(2.0**-lever)
        # By guide, channel and frame. The spare zeros serve for the frames before the first.
        self.found = np.zeros((2, 3, self.length + N_TAPS), np.float32)

    @np.errstate(all="ignore")
    def find(self, start: int, swings: list[list[float]]) -> Any:
        """Works out the guides of a batch of frames, and returns their numbers."""
        frames = np.arange(start, min(start + BATCH, self.length))
        y, z = (
            np.array([values[max(t - LAG, 0)] * (step / 4) for t in frames], np.float32)
            for values, step in zip(swings, self.steps)
        )
        r = y * y + z * z
        gain = 4 / ((1 + r) * (1 + r))
        bone = 1 - 2 * r * gain, z * (1 - r) * gain, y * (r - 1) * gain
        turns = self.turn[:, frames], cross(bone, self.shift[:, frames])
        scales = np.array([[1 / step] for step in self.steps], np.float32)
        found = np.array([changes(v, y, z, r) for v in turns]) * scales
        self.found[:, :, frames] = np.where(abs(found) < 2**16, found, 0)
        return frames

    def pulls(self, channel: int, taps: Any, frames: Any) -> list[int]:
        first, second = (
            sum(guide[channel, frames - k] * tap for k, tap in enumerate(its_taps))
            for guide, its_taps in zip(self.found, taps)
        )
        return [int(pull) if abs(pull) < 2**30 else 0 for pull in (first + second).tolist()]
