"""Made-up streams, as Plug JSON, each shaped to draw certain choices from the encoders."""

from functools import reduce
from itertools import accumulate
from math import cos, inf, nan, sin
from random import Random
from typing import Any, Callable

from reference.wire import Quaternion, multiply

Document = dict[str, Any]


def document(count: int, frame: Callable[[int], Document], **header: Any) -> Document:
    return {"header": {"rate": 30, **header}, "frames": [frame(i) for i in range(count)]}


def turned(**angles: float) -> Quaternion:
    """The product of turns in radians about the axes named."""
    turns = [
        [sin(angle / 2) * (name == axis) for name in "xyz"] + [cos(angle / 2)]
        for axis, angle in angles.items()
    ]
    return reduce(multiply, turns)


def jaw(count: int, **header: Any) -> Document:
    return document(count, lambda i: {"JawOpen": 0.5 + 0.4 * sin(i / 3)}, **header)


def methods() -> Document:
    random = Random(1)

    def frame(i: int) -> Document:
        return {
            "unused": 0,
            "held": (i > 20) + 0.25 * (i > 50),
            "constant": 0.5 + random.uniform(-1e-4, 1e-4),
            "lines": abs(i - 31) / 47,
            "cubics": sin(i / 14),
            "packed": random.randrange(5),
        }

    return document(80, frame)


def prediction() -> Document:
    random = Random(2)
    walk = [0.0]
    for _ in range(82):
        walk.append(walk[-1] + random.gauss(0, 0.05))

    def frame(i: int) -> Document:
        return {
            "walk": walk[i + 1],
            "twin": -0.5 * walk[i + 1],
            "late": walk[i + 1] + 0.7 * walk[i],
            "early": walk[i + 1] + 0.7 * walk[i + 2],
            "ringing": sin(i * 0.9) + 0.3 * sin(i * 0.4),
            "spike": random.gauss(0, 0.004) + 9 * (i == 30),
            "wakes": random.gauss(0, 0.003 if i < 50 else 300),
        }

    return document(80, frame)


def wander(random: Random, count: int, size: float, inertia: float = 0) -> list[float]:
    pushes = (random.gauss(0, size) for _ in range(count))
    return list(accumulate(accumulate(pushes, lambda speed, push: inertia * speed + push)))


def followers() -> Document:
    """Scalars that follow others, with a spike and changes too large for a trace. Times wander."""
    random = Random(6)
    drift, wild = wander(random, 60, 0.05, 0.8), wander(random, 60, 3)
    late = wander(random, 60, 0.001)

    def frame(i: int) -> Document:
        return {
            "drift": drift[i] + 30 * (i == 30),
            "follows": 0.3 * drift[i] + random.gauss(0, 0.01),
            "wild": wild[i],
            "tame": wild[i] / 50,
        }

    return document(60, frame, times=[i / 30 + late[i] - late[0] for i in range(60)])


def echoes() -> Document:
    """Pairs of joints, of which the second follows the first both at once and some frames apart."""
    random, angles = Random(1), {}
    for name, inertia, lag in (("A", 0, 1), ("B", 0, -1), ("C", 0, 2), ("D", 0.7, 1)):
        walk = wander(random, 54, 0.03, inertia)
        angles[name] = walk[2:]
        angles[f"{name}Echo"] = [walk[i] + 0.7 * walk[i - lag] for i in range(2, 52)]

    def frame(i: int) -> Document:
        return {f"{name}.rotation": turned(z=each[i]) for name, each in angles.items()}

    return document(50, frame, nodes=[{"name": name} for name in angles])


def face() -> Document:
    """Shapes that rest at 0, and that are all calm or all busy together."""
    random = Random(7)

    def frame(i: int) -> Document:
        noise = 0.03 if i // 20 % 2 else 0.002
        return {
            "JawOpen": max(0.3 * sin(i / 4) + random.gauss(0, noise), 0),
            "MouthLeft": max(0.02 * sin(i / 7) + random.gauss(0, noise), 0),
            "EyeBlinkLeft": max(random.gauss(0, noise), 0) + 0.8 * (i in (9, 50, 51)),
            "TongueOut": max(random.gauss(0, 0.004), 0) * (i < 8 or i > 65),
            "force": max(40 * sin(i / 3) + random.gauss(0, 2), 0),
        }

    return document(80, frame)


def limb(count: int, twist_lag: int = 0) -> Document:
    """Joints below a scaled root. The hand undoes the arm's shaking, some of it late."""
    random = Random(8)
    nodes = [
        {"name": "Hips", "translation": [0, 1, 0], "scale": [1.25, 1.25, 1.25]},
        {"name": "Chest", "parent": "Hips", "translation": [0, 0.3, 0], "rotation": turned(z=0.2)},
        {"name": "Arm", "parent": "Chest", "translation": [0.2, 0.1, 0]},
        {"name": "Hand", "parent": "Arm", "translation": [0.3, 0, 0.1]},
        {"name": "Finger", "parent": "Hand", "translation": [0.2, 0, 0]},
    ]
    a, b, c, d = (wander(random, count + 3, 0.01) for _ in range(4))

    def frame(i: int) -> Document:
        shake = {"y": b[i + 3], "z": c[i + 3], "x": d[i + 3]}
        undo = {"x": -d[i + 3 - twist_lag], "z": -c[i + 3] + c[i + 1], "y": -b[i + 3] + 0.8 * b[i]}
        return {
            "Hips.translation": [i / 100, 1 + a[i] / 9, 0],
            "Hips.rotation": turned(y=i / 40),
            "Arm.rotation": turned(**shake),
            "Hand.rotation": multiply(turned(**undo), turned(x=sin(i / 7), z=0.8 * cos(i / 9))),
        }

    return document(count, frame, nodes=nodes)


def wobble() -> Document:
    """Noise that is shared by all the channels of a joint, and a rotation too smooth to be one."""
    shake = wander(Random(9), 60, 0.02)

    def frame(i: int) -> Document:
        return {
            "Head.rotation": turned(y=sin(i / 4) + shake[i], z=shake[i], x=shake[i]),
            "Eye.rotation": turned(y=sin(i / 20), z=i / 200),
        }

    nodes = [{"name": "Head"}, {"name": "Nose", "parent": "Head", "translation": [0, 0, 0.1]}]
    return document(60, frame, nodes=[*nodes, {"name": "Eye"}])


def jolted() -> Document:
    """The limb with a glitch, a jump, a change of sign, and a frame that is not finite."""
    found = limb(60)
    for i, frame in enumerate(found["frames"]):
        jolt = turned(y=0.9 * (i == 8), z=0.5 * (i >= 50))
        frame["Hand.rotation"] = multiply(frame["Hand.rotation"], jolt)
        frame["Chest.rotation"] = [part * (1 if i < 35 else -1) for part in turned(z=0.3)]
    found["frames"][20]["Arm.rotation"] = [nan] * 4
    found["frames"][42]["Hips.translation"][2] = 40
    return found


def runaway() -> Document:
    """The limb as it grows, with frames in which its root is too far away for guides."""
    found = limb(80)
    for i, frame in enumerate(found["frames"]):
        frame["Chest.scale"] = [1 + i / 300] * 3
    found["frames"][50]["Hips.translation"][0] = inf
    found["frames"][60]["Hips.translation"][1] = 3e38
    return found


def windmill() -> Document:
    """A blade that tumbles through every direction, and undoes the shaking of its mast."""
    random = Random(10)
    nodes = [
        {"name": "Mast", "scale": [1.5, 1.5, 1.5]},
        {"name": "Blade", "parent": "Mast", "translation": [0, 0.2, 0]},
        {"name": "Tip", "parent": "Blade", "translation": [0.2, 0, 0]},
    ]
    a, b, c = (wander(random, 80, 0.01) for _ in range(3))

    def frame(i: int) -> Document:
        return {
            "Mast.translation": [0, 0, c[i] / 5],
            "Mast.rotation": turned(x=a[i], z=b[i]),
            "Blade.rotation": multiply(turned(z=-b[i], x=-a[i]), turned(y=i / 9, z=i / 14)),
        }

    return document(80, frame, nodes=nodes)


def not_finite() -> Document:
    odd = {5: nan, 6: nan, 11: inf, 17: -inf, 23: 3e38}

    def frame(i: int) -> Document:
        return {"some": odd.get(i, sin(i / 5)), "huge": 1e30 * cos(i), "tiny": 1e-42 * i}

    return document(30, frame)


def skeleton(count: int) -> Document:
    """A ball joint, hinges with one and two axes, a translation and a scale."""
    random = Random(3)
    nodes = [
        {"name": "Hips", "translation": [0, 1, 0]},
        {"name": "Leg", "parent": "Hips", "translation": [0.1, -0.4, 0], "scale": [1, 1.1, 1]},
        {"name": "Foot", "parent": "Leg", "translation": [0, -0.4, 0], "rotation": turned(x=0.3)},
    ]
    hinges = {
        f"{node}.rotation": {"kind": "rotation", "node": node, "axes": axes}
        for node, axes in (("Leg", "x"), ("Foot", "zx"))
    }

    def frame(i: int) -> Document:
        a, b, c = (sin(i / period) + random.gauss(0, 0.01) for period in (5, 7, 9))
        return {
            "Hips.translation": [i / 50, 0.9, 0.1 * a],
            "Hips.rotation": turned(y=2 * c, x=0.3 * a, z=0.2 * b),
            "Leg.rotation": turned(x=a),
            "Foot.rotation": turned(z=0.2 * b, x=0.4 * c),
            "Foot.scale": [1, 1, 1 + 0.2 * c],
        }

    return document(count, frame, nodes=nodes, properties=hinges)


def tree(seed: int = 0) -> Document:
    """Branching limbs, where a parent's error can leave room for only the finest patch."""
    random = Random(seed)
    nodes: list[Document] = [{"name": "0"}]
    for i in range(1, 10):
        offset = [random.randint(-9, 9) / 25 for _ in "xyz"]
        parent = max(i - random.randint(1, 3), 0)
        nodes.append({"name": f"{i}", "parent": parent, "translation": offset})

    def frame(_: int) -> Document:
        angles = ({axis: random.uniform(-1, 1) for axis in "xyz"} for _ in nodes)
        return {f"{i}.rotation": turned(**each) for i, each in enumerate(angles)}

    return document(20, frame, nodes=nodes)


def arm() -> Document:
    """Long bones, which get a coarser twist. They point both ways along Z."""
    nodes = [
        {"name": "Arm", "rotation": turned(y=0.4)},
        {"name": "ForeArm", "parent": "Arm", "translation": [0.3, 0, 0.1]},
        {"name": "Hand", "parent": "ForeArm", "translation": [0.3, 0.02, -0.05]},
    ]

    def frame(i: int) -> Document:
        return {
            "Arm.rotation": turned(y=0.4, x=i / 9, z=sin(i / 4) / 9),
            "ForeArm.rotation": turned(y=i / 30, x=-i / 7),
        }

    return document(16, frame, nodes=nodes)


def puppet(count: int) -> Document:
    """The skeleton with scalars, and with parts that start, stop or fail on the way."""
    found = skeleton(count)
    for i, frame in enumerate(found["frames"]):
        frame["Hips.translation"][0] = min(i, 6) / 50
        frame["Foot.scale"][2] = 1 + max(i - 12, 0) / 50
        frame["JawOpen"] = nan if i == 9 else sin(min(i, 8) / 3)
        frame["count"] = min(i, 3)
        frame["mode"] = i // 15
    found["header"]["properties"]["mode"] = {"kind": "discrete"}
    return found


def parents() -> Document:
    """A cup that appears, and passes from a table that is listed after it to a hand."""
    nodes = [
        {"name": "Hand", "id": "left hand"},
        {"name": "Cup", "parent": "Table"},
        {"name": "Table", "translation": [2, 0, 0]},
    ]
    properties = {
        f"Cup.{name}": {"kind": "discrete", "node": "Cup", "name": name}
        for name in ("active", "parent")
    }

    def frame(i: int) -> Document:
        return {
            "Cup.active": int(i >= 4),
            "Cup.parent": 2 if i < 10 else 0 if i < 16 else -1,
            "Hand.rotation": turned(y=i / 9),
            "Cup.translation": [0.1, i / 100, sin(i / 4) / 10],
        }

    return document(20, frame, nodes=nodes, properties=properties)


def described() -> Document:
    return document(
        4,
        lambda i: {"brows": i / 7},
        name="顔 «Zoë»",
        player_id=7,
        defaults={"blink": 1},
        groups={"eyebrows": {"coarse": ["brows"], "fine": ["inner", "outer"]}},
        metadata={"take": "3", "note": "two\nlines"},
    )


def jittered() -> Document:
    random = Random(4)
    return jaw(40, times=[0] + [i / 30 + random.gauss(0, 0.001) for i in range(1, 40)])


def uneven() -> Document:
    return jaw(5, rate=0, times=[0, 0.000013, 0.4, 0.41, 7.3], end=7.5)


def gaps() -> Document:
    """A gap between two frames, one that stops short of the next frame, and a long one."""
    times = [0, 0.1, 0.2, 0.6, 0.7, 1.1, 1.2, 4.0, 4.1]
    return jaw(9, rate=10, times=times, end=4.2, gaps=[[0.3, 0.6], [0.8, 0.9], [1.3, 4.0]])


def wide() -> Document:
    """A header that needs several datagrams."""
    return jaw(3, metadata={"noise": Random(5).randbytes(1300).hex()})
