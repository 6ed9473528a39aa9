"""Writing and reading BVH text for tests, apart from Plug."""

import numpy as np

POSITIONS = "Xposition Yposition Zposition"
ROTATIONS = "Zrotation Xrotation Yrotation"

# Name, parent and offset in metres, with Y up and facing +Z. A name of None is an End Site.
HUMAN = [
    ("Hips", None, (0, 0.9, 0)),
    ("Chest", "Hips", (0, 0.3, 0)),
    ("Head", "Chest", (0, 0.3, 0)),
    (None, "Head", (0, 0.2, 0)),
    ("LeftHand", "Chest", (0.7, 0.2, 0)),
    ("RightHand", "Chest", (-0.7, 0.2, 0)),
    ("LeftFoot", "Hips", (0.1, -0.9, 0)),
    (None, "LeftFoot", (0, 0, 0.15)),
    ("RightFoot", "Hips", (-0.1, -0.9, 0)),
]
DOG = [
    ("Hips", None, (0, 0.4, 0)),
    ("Chest", "Hips", (0, 0, 0.5)),
    ("Head", "Chest", (0, 0.1, 0.2)),
    ("FrontPaw", "Chest", (0, -0.4, 0)),
    ("HindPaw", "Hips", (0, -0.4, 0)),
    ("Tail", "Hips", (0, 0, -0.3)),
]
FISH = [("Body", None, (0, 0, 0)), ("Head", "Body", (0, 0, 0.4)), ("Tail", "Body", (0, 0, -0.4))]
ARM = [("Base", None, (0, 0, 0)), ("Elbow", "Base", (0, 0, 0.5)), ("Tool", "Elbow", (0, 0, 0.4))]


def z_up(joints):
    return [(name, parent, (x, -z, y)) for name, parent, (x, y, z) in joints]


def scaled(joints, factor):
    return [(name, parent, np.multiply(offset, factor)) for name, parent, offset in joints]


def nameless(joints):
    numbers = {name: name and f"j{i}" for i, (name, _, _) in enumerate(joints)}
    return [(numbers[name], numbers.get(parent), offset) for name, parent, offset in joints]


def numbers_text(values):
    return " ".join(f"{value + 0.0:.4f}" for value in values)


def text(joints, rows, channels=None, frame_time="0.01"):
    """Unless `channels` has a joint's name, the root has six channels and the others three."""

    def block(name, parent, offset):
        if name is None:
            return f"End Site\n{{\nOFFSET {numbers_text(offset)}\n}}\n"
        words = (channels or {}).get(name, ROTATIONS if parent else f"{POSITIONS} {ROTATIONS}")
        children = "".join(block(*joint) for joint in joints if joint[1] == name)
        return (
            f"{'JOINT' if parent else 'ROOT'} {name}\n{{\nOFFSET {numbers_text(offset)}\n"
            f"CHANNELS {len(words.split())} {words}\n{children}}}\n"
        )

    motion = f"MOTION\nFrames: {len(rows)}\nFrame Time: {frame_time}\n"
    return f"HIERARCHY\n{block(*joints[0])}{motion}" + "".join(numbers_text(r) + "\n" for r in rows)


def still(joints, root=None, angles=(0, 0, 0), n_rows=3):
    """Rows in which only the root is turned. It is at `root`, or else at its offset."""
    n_others = sum(name is not None for name, _, _ in joints) - 1
    return [[*(joints[0][2] if root is None else root), *angles] + [0] * 3 * n_others] * n_rows


def read(path):
    """The offsets, the words of each CHANNELS line, and the rows."""
    top, motion = path.read_text().split("Frame Time:")
    lines = [line.split() for line in top.splitlines() if line.strip()]
    offsets = np.array([line[1:] for line in lines if line[0] == "OFFSET"], float)
    channels = [line[2:] for line in lines if line[0] == "CHANNELS"]
    rows = np.array(motion.split()[1:], float).reshape(-1, sum(map(len, channels)))
    return offsets, channels, rows


def worst_angle(channels, source, other):
    """The largest difference of an angle, where its joint is over 10 degrees from gimbal lock."""
    assert source.shape == other.shape
    worst, start = 0, 0
    for words in channels:
        columns = [start + i for i, word in enumerate(words) if word.endswith("rotation")]
        start += len(words)
        errors = np.abs(source[:, columns] - other[:, columns])
        if len(columns) == 3:
            errors = errors[np.abs(np.cos(np.radians(source[:, columns[1]]))) > np.sin(np.pi / 18)]
        worst = max(worst, errors.max(initial=0))
    return worst
