"""A clip or a character as the joints of its limbs, and how far one is from following another."""

import sys
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

sys.dont_write_bytecode = True
sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "pipelines"))
from poses import HALF_TURN, Bvh, Model, X, Y, about, compose  # noqa: E402
from poses import degrees_apart, degrees_between, inverse, position, rotation, unit  # noqa: E402

Array = NDArray[np.float64]

SIDES = ("left", "right")
LIMBS = ("UpperArm", "LowerArm", "Hand", "UpperLeg", "LowerLeg", "Foot")
JOINTS = [side + joint for side in SIDES for joint in LIMBS]
SEGMENTS = [(a, b) for a, b in zip(JOINTS, JOINTS[1:]) if not a.endswith(("Hand", "Foot"))]

# Model-labelled from each file's hierarchy, so that the measure does not depend on Plug's finder:
# the words for left and right, and then the joints in the order of LIMBS.
MOTIONBUILDER = "Left Right {}Arm {}ForeArm {}Hand {}UpLeg {}Leg {}Foot"
BY_JOINT = "Left Right {}Shoulder {}Elbow {}Wrist {}Hip {}Knee {}Ankle"
UNREAL = "l r upperarm_{} lowerarm_{} hand_{} thigh_{} calf_{} foot_{}"
NAMES = {
    "animics_isl_thanks": MOTIONBUILDER.replace("{}", "mixamorig_{}"),
    "biovision_example": "Left Right {}UpArm {}LowArm {}Hand {}UpLeg {}LowLeg {}Foot",
    "cmu_daz_10_03": "l r {}Shldr {}ForeArm {}Hand {}Thigh {}Shin {}Foot",
    "cmu_jumping_jacks": BY_JOINT,
    "drawings_boxing": "Left Right {}Arm {}ForeArm {}Hand {}Thigh {}Shin {}Foot",
    "pybvh_test2": BY_JOINT,
    "quaternius_male": UNREAL,
    "xsens_tpose": BY_JOINT,
}
Z_UP = {"fair_dab", "video2bvh_dance"}
NO_ARMS = {"slimevr_recording8"}

ADULT_LEG = 0.85  # metres; a BVH file does not state its unit
CONTACT_SPEED, CONTACT_HEIGHT, CONTACT_SECONDS = 0.2, 0.06, 0.15
BENT_DEGREES = 30


def named_joints(path: Path, names: list[str]) -> dict[str, int]:
    left, right, *patterns = NAMES.get(path.stem, MOTIONBUILDER).split()
    found = [names.index(pattern.format(side)) for side in (left, right) for pattern in patterns]
    return dict(zip(JOINTS, found))


def character_bones(path: Path, model: Model) -> dict[str, int]:
    return model.bones() if path.suffix == ".vrm" else named_joints(path, model.names)


@dataclass
class Body:
    """World matrices with Y up, at rest and by frame. A character faces +Z."""

    joints: dict[str, int]
    rest: Array
    pose: Array

    def at(self, joint: str) -> Array:
        return position(self.pose[:, self.joints[joint]])

    def line(self, start: str, end: str) -> Array:
        return self.at(end) - self.at(start)

    def rest_line(self, start: str, end: str) -> Array:
        return position(self.rest[self.joints[end]] - self.rest[self.joints[start]])

    def turn(self, joint: str) -> Array:
        """The joint's rotation in the world, from rest."""
        node = self.joints[joint]
        return rotation(self.pose[:, node]) @ inverse(rotation(self.rest[node]))

    def leg(self) -> float:
        lengths = [np.linalg.norm(self.rest_line(a, b)) for a, b in SEGMENTS if "Leg" in a]
        return float(sum(lengths) / 2)

    def rest_axes(self) -> tuple[Array, Array] | None:
        """Left and up at rest, unless that pose is a heap of bones and not a body."""
        left = unit(self.rest_line("rightUpperLeg", "leftUpperLeg"))
        up = np.sum([self.rest_line(side + "UpperLeg", side + "UpperArm") for side in SIDES], 0)
        up = unit(up - (up @ left) * left)
        legs = [unit(self.rest_line(a, b)) @ up for a, b in SEGMENTS if "Leg" in a]
        shoulders = unit(self.rest_line("rightUpperArm", "leftUpperArm")) @ left
        return (left, up) if max(legs) < -0.8 and shoulders > 0.9 else None


def read_clip(path: Path) -> tuple[Array, Body]:
    """The times and the body, in metres."""
    bvh = Bvh(path)
    joints = named_joints(path, bvh.names)
    scale = ADULT_LEG / Body(joints, bvh.rest, bvh.pose).leg()
    space = compose(np.zeros(3), scale * about(X, -90 if path.stem in Z_UP else 0))
    return bvh.times, Body(joints, space @ bvh.rest, space @ bvh.pose)


def posed(model: Model, joints: dict[str, int], pose: Array) -> Body:
    facing = HALF_TURN if model.faces_back else np.eye(4)
    return Body(joints, facing @ model.rest, facing @ pose)


def limb_errors(source: Body, target: Body) -> Array:
    """Degrees, for each segment at its worst frame."""
    return np.array([degrees_between(source.line(*s), target.line(*s)).max() for s in SEGMENTS])


def t_pose_errors(body: Body) -> Array:
    """Degrees by which each segment rests off the T-pose that a .vrma assumes of a character."""
    ideal = [-Y if "Leg" in start else X if "left" in start else -X for start, _ in SEGMENTS]
    return degrees_between(np.array([body.rest_line(*s) for s in SEGMENTS]), np.array(ideal))


def shoulder_errors(source: Body, target: Body) -> Array:
    ends = ("rightUpperArm", "leftUpperArm")
    return degrees_between(source.line(*ends), target.line(*ends))


def chest_error(source: Body, target: Body) -> float:
    """The median angle between the source's shoulder line and the X axis of the target's chest."""
    chest = next(bone for bone in ("upperChest", "chest", "spine") if bone in target.joints)
    line = source.line("rightUpperArm", "leftUpperArm")
    return float(np.median(degrees_between(line, target.turn(chest) @ X)))


def shoulder_width(body: Body) -> float:
    """The median distance between the shoulders, as a share of that at rest."""
    ends = ("rightUpperArm", "leftUpperArm")
    widths = np.linalg.norm(body.line(*ends), axis=-1)
    return float(np.median(widths) / np.linalg.norm(body.rest_line(*ends)))


def knee_twist(body: Body, side: str, frames: NDArray[np.bool_]) -> float:
    """The median angle between the axis that the knee bends about and the rig's own hinge."""
    hip, knee, ankle = (side + joint for joint in LIMBS[3:])
    bends = np.cross(unit(body.line(hip, knee)), unit(body.line(knee, ankle)))
    bends = np.einsum("fji,fj->fi", body.turn(hip), bends)[frames]
    hinge = bends.sum(axis=0)
    if axes := body.rest_axes():
        # The body's left, carried by the shortest arc from straight down to the thigh.
        left, up = axes
        thigh = unit(body.rest_line(hip, knee))
        hinge = left - (left @ thigh) / (1 - up @ thigh) * (thigh - up)
    return float(np.median(degrees_between(bends, hinge)))


def knee_errors(source: Body, target: Body) -> list[float]:
    """For each knee that bends, how much further off its hinge the target's does so."""
    errors = []
    for side in SIDES:
        hip, knee, ankle = (side + joint for joint in LIMBS[3:])
        bent = np.ones(len(source.pose), bool)
        for body in (source, target):
            bent &= degrees_between(body.line(hip, knee), body.line(knee, ankle)) > BENT_DEGREES
        if bent.any():
            errors.append(knee_twist(target, side, bent) - knee_twist(source, side, bent))
    return errors


def contacts(times: Array, source: Body) -> list[tuple[str, NDArray[np.int64]]]:
    """Each time that a foot is planted: the foot and its frames, at about 30 Hz."""
    frames = np.arange(0, len(times), max(round(1 / 30 / times[1]), 1))
    if len(frames) < 2:
        return []
    feet = {side + "Foot": source.at(side + "Foot")[frames] for side in SIDES}
    floor = np.percentile(np.min([foot[:, 1] for foot in feet.values()], axis=0), 5)
    found = []
    for name, foot in feet.items():
        speed = np.linalg.norm(np.gradient(foot, times[frames], axis=0), axis=1)
        is_down = (speed < CONTACT_SPEED) & (foot[:, 1] < floor + CONTACT_HEIGHT)
        edges = np.flatnonzero(np.diff(is_down, prepend=False, append=False))
        runs = [frames[start:end] for start, end in edges.reshape(-1, 2)]
        found += [(name, run) for run in runs if len(run) * times[frames[1]] >= CONTACT_SECONDS]
    return found


def slides(times: Array, source: Body, target: Body) -> list[tuple[float, float, float]]:
    """For each contact, in metres over the ground: how far the foot strays from the path of the
    scaled source's, how far it moves in all, and how far the scaled source's does."""

    def reach(path: Array) -> float:
        return float(np.linalg.norm((path - path[0])[:, [0, 2]], axis=1).max())

    scale = target.leg() / source.leg()
    paths = [(target.at(f)[run], scale * source.at(f)[run]) for f, run in contacts(times, source)]
    return [(reach(ours - theirs), reach(ours), reach(theirs)) for ours, theirs in paths]


def depth(target: Body) -> float:
    """How far an ankle or a toe joint goes below its height at rest, in metres."""
    feet = [node for name, node in target.joints.items() if name.endswith(("Foot", "Toes"))]
    return float(np.max(position(target.rest[feet] - target.pose[:, feet])[..., 1]))


def jumps(source: Body, target: Body) -> tuple[float, float]:
    """The most that a joint moves (metres, at the source's size) and turns (degrees) between two
    frames, beyond the source's. Cuts, such as from an added T-pose, are left out."""

    def steps(body: Body) -> tuple[Array, Array]:
        nodes = [body.joints[joint] for joint in JOINTS]
        moves = np.linalg.norm(np.diff(position(body.pose), axis=0), axis=-1)
        turns = degrees_apart(rotation(body.pose[1:]), rotation(body.pose[:-1]))
        if body is source:
            # Some rigs bend the wrist at a further joint, so a hand may turn as far as any.
            turns[:, [body.joints[side + "Hand"] for side in SIDES]] = turns.max(1, keepdims=True)
        return moves[:, nodes] * ADULT_LEG / body.leg(), turns[:, nodes]

    (moves, turns), (our_moves, our_turns) = steps(source), steps(target)
    smooth = turns.max(axis=1) < 45
    return (our_moves - moves)[smooth].max(initial=0), (our_turns - turns)[smooth].max(initial=0)
