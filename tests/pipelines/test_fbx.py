"""Reading FBX. The files are written here, and the answers are worked out with matrices."""

import json
import shutil
import struct
import zlib

import numpy as np
import pytest
from conftest import ROOT
from glb import json_worlds

TICKS = 46186158000
LINEAR, STEP, STEP_NEXT, AUTO, USER, TCB = 0x4, 0x2, 0x102, 0x108, 0x408, 0x208
T, R, S = "Lcl Translation", "Lcl Rotation", "Lcl Scaling"


def properties(values):
    rows = [[name, "", "", "", *np.ravel(value).tolist()] for name, value in values.items()]
    return "Properties70", [], [("P", row, []) for row in rows]


def as_text(records):
    def value(item):
        if isinstance(item, np.ndarray):
            numbers = item.view("<i4") if item.dtype == "<f4" and len(item) == 4 else item
            return f"*{len(item)} {{\n a: {','.join(map(str, numbers))}\n}}"
        return f'"{"::".join(item.split("|@")[::-1])}"' if isinstance(item, str) else str(item)

    return "".join(
        f"{name}: {', '.join(map(value, values))}"
        + (f" {{\n{as_text(children)}}}\n" if children else "\n")
        for name, values, children in records
    )


def as_binary(records, start, wide):
    def value(item):
        if isinstance(item, np.ndarray):
            packed = zlib.compress(item.tobytes())
            code = {"<i8": b"l", "<i4": b"i", "<f4": b"f", "<f8": b"d"}[item.dtype.str]
            return code + struct.pack("<III", len(item), 1, len(packed)) + packed
        if isinstance(item, str):
            text = item.replace("|@", "\0\1").encode()
            return b"S" + struct.pack("<I", len(text)) + text
        return struct.pack(*(("<cq", b"L") if isinstance(item, int) else ("<cd", b"D")), item)

    head, out = struct.Struct("<QQQB" if wide else "<IIIB"), b""
    for name, values, children in records:
        data = b"".join(map(value, values))
        end = start + len(out) + head.size + len(name) + len(data)
        below = as_binary(children, end, wide) if children else b""
        out += head.pack(end + len(below), len(values), len(data), len(name))
        out += name.encode() + data + below
    return out + bytes(head.size)


class Fbx:
    """A scene at 30 frames a second, in centimetres."""

    def __init__(self, **settings):
        self.settings = {"TimeMode": 6, **settings}
        self.objects, self.connections = [], []
        self.new_stack("mixamo.com")

    def add(self, kind, name, children, *owners):
        number = len(self.objects) + 1
        self.objects.append((kind, [number, f"{name}|@{kind}", ""], children))
        for owner in owners:
            self.connections.append(("C", ["OP" if owner[1:] else "OO", number, *owner], []))
        return number

    def new_stack(self, name, **values):
        self.stack = self.add("AnimationStack", name, [properties(values)])
        self.new_layer("Base")

    def new_layer(self, name, **values):
        self.layer = self.add("AnimationLayer", name, [properties(values)], [self.stack])

    def node(self, name, parent=0, values=()):
        values = {"RotationActive": 1, "InheritType": 1, **dict(values)}
        return self.add("Model", name, [properties(values)], [parent])

    def key(self, target, name, frames, values, flags=LINEAR, data=(0, 0, 0, 0), more=()):
        owner = self.add("AnimationCurveNode", "", [], [self.layer], [target, name])
        for axis, column in zip("XYZ", np.reshape(values, (len(frames), -1)).T):
            arrays = {
                "KeyTime": np.round(np.array(frames) * TICKS / 30).astype("<i8"),
                "KeyValueFloat": column.astype("<f8"),
                "KeyAttrFlags": np.array(flags, "<i4", ndmin=1),
                "KeyAttrDataFloat": np.array(data, "<f4"),
                "KeyAttrRefCount": np.full(np.size(flags), len(frames) // np.size(flags), "<i4"),
            }
            records = [(name, [array], []) for name, array in arrays.items()]
            self.add("AnimationCurve", "", [*records, *more], [owner, f"d|{axis}"])

    def to_bytes(self, version=7400, binary=False):
        records = [
            ("FBXHeaderExtension", [], [("FBXVersion", [version], [])]),
            ("GlobalSettings", [], [properties(self.settings)]),
            ("Objects", [], self.objects),
            ("Connections", [], self.connections),
        ]
        if not binary:
            return f"; FBX 7.4.0 project file\n{as_text(records)}".encode()
        top = b"Kaydara FBX Binary  \0\x1a\0" + struct.pack("<I", version)
        return top + as_binary(records, len(top), version >= 7500)


@pytest.fixture
def read(plug, tmp_path):
    def read_frames(data, *options):
        (tmp_path / "clip.fbx").write_bytes(data.to_bytes() if isinstance(data, Fbx) else data)
        (tmp_path / "clip.json").unlink(missing_ok=True)
        result = plug("convert", "clip.fbx", *options, "-o", "clip.json", status=None)
        if "built without assimp" in result.stderr:
            pytest.skip("needs assimp")
        if result.returncode != 0:
            assert result.returncode == 1 and "clip.fbx" in result.stderr
            return result.stderr
        return json.loads((tmp_path / "clip.json").read_text())

    return read_frames


def worlds(document, name):
    return np.array([json_worlds(document, frame)[name] for frame in document["frames"].values()])


def shift(vector):
    matrix = np.eye(4)
    matrix[:3, 3] = np.array(vector) / 100
    return matrix


def turn(degrees, order="XYZ"):
    matrix = np.eye(4)
    for axis in map("XYZ".index, order):
        step, angle, a, b = np.eye(4), np.radians(degrees[axis]), (axis + 1) % 3, (axis + 2) % 3
        step[a, a] = step[b, b] = np.cos(angle)
        step[b, a], step[a, b] = np.sin(angle), -np.sin(angle)
        matrix = step @ matrix
    return matrix


def slider(*arguments, **options):
    """A file whose one node has these keys along X."""
    fbx = Fbx()
    fbx.key(fbx.node("Box"), T, *arguments, **options)
    return fbx


@pytest.mark.parametrize("form", [(7400, False), (7400, True), (7700, True)])
def test_every_part_of_a_transform(read, form):
    random, fbx, expected = np.random.default_rng(1), Fbx(), {}
    names = "PreRotation PostRotation RotationOffset RotationPivot ScalingOffset ScalingPivot"
    parent, above = 0, np.eye(4)
    for number, order in enumerate(["XYZ", "XZY", "YZX", "YXZ", "ZXY", "ZYX"]):
        parts = random.uniform(-40, 40, (6, 3))
        pre, post, r_offset, r_pivot, s_offset, s_pivot = parts
        values = {"RotationOrder": number, S: [1.5] * 3, **dict(zip(names.split(), parts))}
        parent = fbx.node(f"関節{number}", parent, values)
        moves, turns = random.uniform(-400, 400, (2, 5, 3))
        scales = random.uniform(0.5, 1.2, (5, 3)) * random.choice([-1, 1], (5, 3))
        scales[2, 1] *= number < 5
        for name, keys in (T, moves), (R, turns), (S, scales):
            fbx.key(parent, name, range(5), keys, AUTO)
        above = expected[f"関節{number}"] = above @ np.array(
            [
                shift(t + r_offset + r_pivot)
                @ (turn(pre) @ turn(r, order) @ turn(post).T)
                @ shift(s_offset + s_pivot - r_pivot)
                @ np.diag([*s, 1])
                @ shift(-s_pivot)
                for t, r, s in zip(moves, turns, scales)
            ]
        )
    document = read(fbx.to_bytes(*form))
    for number, (name, matrices) in enumerate(expected.items()):
        # The scale at rest is taken into the lengths of what lies below.
        unscale = np.diag([1.5 ** -(number + 1)] * 3 + [1])
        assert worlds(document, name) == pytest.approx(matrices @ unscale, abs=2e-5)


def test_z_up_in_inches(read):
    fbx = Fbx(UpAxis=2, FrontAxis=1, FrontAxisSign=-1, UnitScaleFactor=2.54, TimeMode=11)
    hips = fbx.node("Hips", 0, {T: [0, 0, 40]})
    fbx.node("Nose", hips, {T: [0, -10, 0]})
    fbx.key(hips, R, [0, 30], [[0, 0, 0], [0, 0, 90]])
    document = read(fbx)
    assert (document["header"]["rate"], len(document["frames"])) == (24, 25)
    places = worlds(document, "Nose")[[0, -1], :3, 3]
    assert places == pytest.approx(np.array([[0, 1.016, 0.254], [0.254, 1.016, 0]]), abs=1e-6)


def test_sparse_angles_are_followed_as_angles(read):
    fbx, last = Fbx(), np.array([400, 80, -170])
    fbx.key(fbx.node("Box"), R, [0, 10], [[0, 0, 0], last])
    expected = np.array([turn(last * frame / 10) for frame in range(11)])
    assert worlds(read(fbx), "Box") == pytest.approx(expected, abs=2e-6)


@pytest.mark.parametrize(
    "flags, data, expected",
    [
        (LINEAR, (0, 0, 0, 0), [0, 4, 8, 8, 8]),
        (STEP, (0, 0, 0, 0), [0, 0, 8, 8, 8]),
        (STEP_NEXT, (0, 0, 0, 0), [0, 8, 8, 8, 8]),
        # Halfway, a cubic is off its chord by an eighth of its span times the change in slope.
        (USER, (60, -60, 0, 0), [0, 5, 8, 9, 8]),
        (AUTO, (0, 0, 0, 0), [0, 4.5, 8, 8.5, 8]),
        (AUTO | 0x6000, (0, 0, 0, 0), [0, 4, 8, 8, 8]),
        # Tangents of weight 0.5 make that three sixteenths.
        (USER | 0x3000000, (60, -60, np.uint32(5000 * 65537).view("f4"), 0), [0, 5.5, 8, 9.5, 8]),
    ],
)
def test_between_keys(read, flags, data, expected):
    document = read(slider([0, 2, 4], [0, 8, 8], flags, data))
    assert worlds(document, "Box")[:, 0, 3] * 100 == pytest.approx(expected, abs=1e-4)


# Keys that Maya exported at 24 Hz, and the values that it gives them, from the tests of ufbx:
# maya_interpolation_modes, maya_auto_clamp and maya_transform_animation.
MAYA = [
    (
        {1: -8.653366, 11: -6.490576, 21: -6.113196, 36: -3.958113, 46: -5.905977}
        | {53: -5.118543, 63: -5.118543, 73: -3.875225, 80: -2.942738, 89: -1.927362}
        | {96: -1.243537, 120: 5.603338},
        [0x3000408] * 2 + [0x404] * 2 + [0x3000408] + [0x3000C08] * 2 + [2, 2, 258, 258, USER],
        [
            (0, 2.71713, 3333, 3333),
            (2.71713, 0, 3333, 3333),
            *[(0, 0, 3333, 3333)] * 2,
            (0, -4.29038, 3333, 7668),
            (3.90672, 3.98061, 5401, 5207),
            (-4.16532, 0.216844, 5081, 6166),
            *[(0, 0, 3333, 3333)] * 5,
        ],
        {5: -8.00075, 15: -6.19471, 30: -4.820146, 48: -5.315578, 50: -4.83559, 56: -4.865979}
        | {60: -5.359269, 65: -5.33535, 68: -4.69383, 79: -3.875225, 90: -1.243537, 97: 5.603338},
    ),
    (
        {1: 0, 11: 0.7466079, 20: 9.448743, 30: 10},
        [0x3000408] * 3 + [USER],
        [
            (6.861905, 5.375577, *np.array([4.101778e-31], "<f4").view("<u2")),
            (5.375577, 3.969051, 3333, 3333),
            (3.969051, -6.615023, *np.array([9.743571e-21], "<f4").view("<u2")),
            (-6.615025, 0, 3333, 3333),
        ],
        {3: 0.515, 6: 0.945, 9: 0.611, 15: 4.489, 21: 9.694, 23: 10.610, 28: 10.502},
    ),
    ({1: 0, 14: 30, 24: -30}, [0x6108] * 3, [(0, 0, 3333, 3333)] * 3, {5: 6.773, 20: -8.880}),
]


@pytest.mark.parametrize("keys, flags, tangents, expected", MAYA)
def test_curves_agree_with_maya(read, keys, flags, tangents, expected):
    data = np.frombuffer(b"".join(struct.pack("<ffHH4x", *row) for row in tangents), "<f4")
    fbx = slider(np.array(list(keys)) * 30 / 24, list(keys.values()), flags, data)
    fbx.settings["TimeMode"] = 11
    found = worlds(read(fbx), "Box")[:, 0, 3] * 100
    assert {frame: found[frame - 1] for frame in expected} == pytest.approx(expected, abs=1e-3)


def test_keys_baked_at_another_rate_keep_it(read):
    document = read(slider(np.arange(-4, 9) / 4, np.arange(13) ** 2, TCB))
    assert document["header"]["rate"] == 120
    assert worlds(document, "Box")[:, 0, 3] * 100 == pytest.approx(np.arange(13) ** 2)


def test_a_long_clip_is_whole(read):
    fbx, values = Fbx(), np.sin(np.arange(150)) * 50
    for number in range(300):
        fbx.key(fbx.node(f"Box{number}"), T, range(150), values + number)
    frames = read(fbx.to_bytes(binary=True))["frames"].values()
    found = np.array([[value[0] for value in frame.values()] for frame in frames])
    assert found * 100 == pytest.approx(values[:, None] + np.arange(300), abs=1e-3)


def test_stacks_and_shapes(read, plug):
    fbx = slider([0, 1], [0, 1])
    assert read(fbx)["header"]["name"] == "clip"
    fbx.new_stack("Take 001")
    fbx.new_stack("Talk", LocalStart=TICKS // 30, LocalStop=TICKS // 10)
    for mesh in "face", "teeth":
        shape = fbx.add("Deformer", f"{mesh}.jawOpen", [], [fbx.add("Deformer", mesh, [])])
        fbx.key(shape, "DeformPercent", [0, 4], [0, 100])
    fbx.key(fbx.node("Lamp"), "Visibility", [0, 4], [0, 1])
    frames = read(fbx, "--stream", "Talk")["frames"]
    assert list(frames.values()) == [{"jawOpen": weight} for weight in (0.25, 0.5, 0.75)]
    info = plug("info", "clip.fbx")
    assert "mixamo.com" in info.stdout and "Take 001" not in info.stdout
    assert "Visibility" in info.stderr and "4 keys lie outside" in info.stderr


def test_what_cannot_be_read_right_is_refused(read):
    layered, muted, stretched, pivoting = (slider([0, 1], [0, 1]) for _ in range(4))
    for fbx in layered, muted:
        fbx.new_layer("Extra", Mute=int(fbx is muted))
        fbx.key(3, T, [0, 1], [5, 5])
    arm = stretched.node("Arm", stretched.node("Chest", 0, {S: [2, 2, 2]}), {"InheritType": 2})
    stretched.node("Hand", arm)
    pivoting.key(3, "RotationPivot", [0, 1], [0, 5])
    cycling = slider([0, 1], [0, 1], more=[("Post-Extrapolation", [], [("Type", ["R"], [])])])
    cycling.key(3, R, [0, 9], [0, 9])
    for fbx, cause in [
        (layered, '"Extra"'),
        (stretched, '"Arm" does not inherit'),
        (pivoting, "RotationPivot"),
        (cycling, "beyond its keys"),
        (slider([0, 9, 20], [0, 1, 0], TCB), "TCB"),
        (slider([0, 9, 20], [0, 1, 0], AUTO, (50, 0, 0, 0)), "biased"),
    ]:
        message = read(fbx)
        assert cause in message and "bake the animation" in message
    assert worlds(read(muted), "Box")[:, 0, 3] == pytest.approx([0, 0.01])


def test_bad_files(read):
    good, looped = slider([0, 1], [0, 1]), slider([0, 1], [0, 1])
    looped.connections.append(("C", ["OO", 3, 3], []))
    binary, keys = good.to_bytes(binary=True), zlib.compress(np.array([0.0, 1]).tobytes())
    for data, cause in [
        (binary[:-40], "at byte"),
        (binary.replace(keys, keys[:-1] + b"\xff"), "KeyValueFloat is damaged"),
        (good.to_bytes()[:-3], "cut short"),
        (good.to_bytes(6100), "too old"),
        (b"; FBX 7\n" + b"a: {" * 99, "limit of 32"),
        (Fbx(), "no animation"),
        (Fbx(UpAxis=0), "three different axes"),
        (looped, "own ancestor"),
        (slider([1, 0], [0, 1]), "earlier"),
        (slider([0, 1], [0, np.nan]), "no number"),
        (slider([0, 1e8], [0, 1]), "limit of 10,000,000 frames"),
    ]:
        assert cause in read(data)


@pytest.mark.parametrize(
    "name, n_frames, rate", [("ozz_run", 21, 30), ("kenney_character", 17, 24)]
)
def test_real_clips_stand_upright(read, corpus, name, n_frames, rate):
    document = read((corpus / "clips" / f"{name}.fbx").read_bytes())
    assert (len(document["frames"]), document["header"]["rate"]) == (n_frames, rate)
    pose = json_worlds(document, document["frames"]["0"])
    head, spine = (next(pose[n] for n in pose if n.endswith(end)) for end in ("Head", "Spine"))
    neck = (head - spine)[:3, 3]
    assert neck[1] > 0.8 * np.linalg.norm(neck) > 0.3


def test_an_archive_leaves_out_a_model_but_not_a_damaged_file(plug, tmp_path):
    model = Fbx()
    model.node("Hips")
    (tmp_path / "in").mkdir()
    (tmp_path / "in" / "me.fbx").write_bytes(model.to_bytes(binary=True))
    (tmp_path / "in" / "face.csv").write_text("time,JawOpen\n0,0\n1,1\n")
    assert "left out: it has no animation" in plug("convert", "in", "--out-dir", "out").stderr

    (tmp_path / "in" / "me.fbx").write_bytes(model.to_bytes(binary=True)[:-40])
    (tmp_path / "in" / "clip.fbx").write_bytes(slider([0, 1], [0, 1]).to_bytes())
    assert "left out" not in plug("convert", "in", "--out-dir", "out", status=1).stderr


@pytest.mark.parametrize(
    "source, blender, words",
    [
        ("typo.glb", "true", "typo.glb is not a file"),
        ("walk.bvh", "true", "walk.bvh is not a .glb"),
        ("packed.gltf", "./absent", "./absent is not installed"),
        ("packed.gltf", "./crash", "out of memory"),
        ("packed.gltf", "blender", "packed.gltf: Blender failed to import it: Extension EXT_odd"),
    ],
)
def test_the_recipe_says_why_it_fails(run, tmp_path, source, blender, words):
    if blender == "blender" and not shutil.which(blender):
        pytest.skip("needs Blender")
    needs = dict.fromkeys(["extensionsRequired", "extensionsUsed"], ["EXT_odd"])
    (tmp_path / "packed.gltf").write_text(json.dumps({"asset": {"version": "2.0"}, **needs}))
    (tmp_path / "walk.bvh").write_text("HIERARCHY\n")
    (tmp_path / "crash").write_text("#!/bin/sh\necho out of memory\nexit 1\n")
    (tmp_path / "crash").chmod(0o755)
    recipe = ROOT / "pipelines/recipes/to-fbx.sh"
    said = run("env", "-u", "LD_PRELOAD", f"BLENDER={blender}", recipe, source, "a.fbx", status=1)
    assert words in said.stderr and len(said.stderr.splitlines()) <= 2


def posed_arm(source, spoil=lambda name, world: world, **settings):
    """Saved in a pose, under an armature as Blender writes it. Only the elbow moves."""
    fbx, parent, world, entries = Fbx(**settings), 0, np.eye(4), []
    skin = fbx.add("Deformer", "Skin", [])
    for name, offset, scale, bound, saved in ARM:
        values = {T: offset, R: saved, S: scale, "PreRotation": PRE_ROTATION}
        parent = fbx.node(name, parent, values)
        local = shift(np.array(offset) * 100) @ turn(PRE_ROTATION) @ turn(bound)
        world = world @ local @ np.diag([*scale, 1])
        stored = [np.ravel(spoil(name, world).T)]
        if source == "clusters" and name != "Armature":
            cluster = fbx.add("Deformer", name, [("TransformLink", stored, [])], [skin])
            fbx.connections.append(("C", ["OO", parent, cluster], []))
        entries.append(("PoseNode", [], [("Node", [parent], []), ("Matrix", stored, [])]))
        if name == "Elbow":
            fbx.key(parent, R, [0, 2], [saved, [0, 0, 5]])
    if source.endswith("Pose"):
        fbx.add("Pose", "", [("Type", [source], []), *entries])
    return fbx


PRE_ROTATION = [5, -20, 10]
ARM = [
    ("Armature", [10, 0, 30], [100] * 3, [-90, 0, 25], [-90, 0, 25]),
    ("Shoulder", [0, 0.1, 1.4], [1] * 3, [10, 20, 30], [50, -20, 0]),
    ("Elbow", [0, 0.3, 0], [-1, 1, 1], [0, 40, 0], [0, 10, 80]),
    ("Hand", [0, 0.25, 0], [1] * 3, [0, 0, -15], [60, 0, 0]),
]


def rest_rotations(document):
    still = {"header": document["header"] | {"properties": {}}}
    return np.array([world[:3, :3] for world in json_worlds(still, {}).values()])


@pytest.mark.parametrize("settings", [{}, {"UpAxis": 2, "FrontAxis": 1, "FrontAxisSign": -1}])
@pytest.mark.parametrize("source, binary", [("BindPose", False), ("clusters", True)])
def test_joints_rest_as_they_are_bound_and_move_as_before(read, source, binary, settings):
    plain = read(posed_arm("", **settings))
    document = read(posed_arm(source, **settings).to_bytes(binary=binary))
    axes, world, expected = turn([-90 * bool(settings), 0, 0]), np.eye(4), []
    for name, _, scale, bound, _ in ARM:
        world = world @ turn(PRE_ROTATION) @ turn(bound) @ np.diag([*np.sign(scale), 1])
        expected.append((axes @ world @ axes.T)[:3, :3])
        assert worlds(document, name) == pytest.approx(worlds(plain, name), abs=1e-5)
    assert rest_rotations(document) == pytest.approx(np.array(expected), abs=1e-5)


@pytest.mark.parametrize(
    "junk", [np.eye(4), np.zeros((4, 4)), np.full((4, 4), np.nan), np.eye(3), shift([1e9] * 3)]
)
def test_senseless_bind_matrices_are_passed_over(read, junk):
    def rests(*arguments):
        return rest_rotations(read(posed_arm(*arguments).to_bytes(binary=True)))

    assert rests("BindPose", lambda *_: junk) == pytest.approx(rests("RestPose"))
    partial = rests("BindPose", lambda name, world: junk if name == "Hand" else world)
    assert partial[:3] == pytest.approx(rests("BindPose")[:3])
    assert partial[2].T @ partial[3] == pytest.approx(
        (turn(PRE_ROTATION) @ turn(ARM[3][4]))[:3, :3], abs=1e-5
    )


@pytest.mark.parametrize("teeth, n_values", [(50.05, 1), (51, 2)])
def test_copies_of_a_shape_may_differ_a_little(read, plug, teeth, n_values):
    fbx = Fbx()
    fbx.key(fbx.add("Deformer", "jawOpen", []), "DeformPercent", [0, 2], [0, 100])
    fbx.key(fbx.add("Deformer", "jawOpen", []), "DeformPercent", [0, 1, 2], [0, teeth, 100])
    document = read(fbx)
    assert len(document.get("frames", document)["1"]) == n_values
    (stream,) = json.loads(plug("info", "--json", "clip.fbx").stdout)["streams"]
    assert stream["tolerance"] == pytest.approx(0.0005 * (n_values == 1), abs=2e-5)
