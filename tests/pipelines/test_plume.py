"""PLUME's own recordings: reading them, moving them into curves and giving them back."""

import csv
import gzip
import json
import lzma
import struct
from collections import Counter

import lz4.frame
import numpy as np
import plume
import pytest
from plume import UNITY, message

RECORDINGS = [
    "proto-lsl-scene",
    "proto-motion-no-metadata",
    "proto-one-frame-no-metadata",
    "v3-egg-hunt-markers",
    "v3pre-lsl-inputs-markers",
    "v3pre-tiny",
]
MS = 1_000_000
PARENT, CHILD, LATE = "a" * 32, "b" * 32, "c" * 32


def object_id(guid):
    return message((1, "1" + guid[1:]), (2, guid), (3, message((1, "5" * 32))))


def component(guid):
    return message((1, guid), (2, object_id(guid)))


def item(name, *pairs):
    return (2, plume.typed(UNITY + name, message(*pairs)))


def named(guid, name):
    return item("GameObjectUpdate", (1, object_id(guid)), (2, name))


def moved(guid, x, parent=None):
    pairs = (1, component(guid)), (2, parent and component(parent)), (4, message((1, x)))
    return item("TransformUpdate", *pairs)


def frame(ms, *items):
    return plume.record(ms * MS, UNITY + "Frame", message((1, ms + 1), *items))


def small_scene():
    renderer = (1, message((1, "d" * 32), (2, object_id(PARENT))))
    weights = message((1, message((1, 2), (2, 40.0))))
    return b"".join(
        [
            plume.record(None, "plume.sample.RecordMetadata", message((3, "test"))),
            frame(
                0,
                moved(CHILD, 2.0, parent=PARENT.upper()),
                moved(PARENT, 1.0),
                named(PARENT, "Parent"),
                named(CHILD, "Child"),
                item("NeverHeardOf", (1, "kept")),
            ),
            plume.record(500 * MS, "plume.sample.common.Marker", message((1, "early"))),
            frame(100, moved(LATE, 9.0), moved(LATE, 3.0), named(LATE, "Late")),
            plume.record(None, "app.Untimed", b"\x08\x01"),
            frame(200, moved(CHILD, 4.0, parent=LATE)),
            frame(300, item("SkinnedMeshRendererUpdate", renderer, (5, weights))),
            frame(
                400,
                item("TransformDestroy", (1, component(LATE))),
                moved(CHILD, 5.0, parent="0" * 32),
                item("SkinnedMeshRendererBlendShapeUpdate", renderer, (2, struct.pack("<f", 7))),
            ),
        ]
    )


@pytest.fixture
def scene(tmp_path):
    (tmp_path / "scene.plm").write_bytes(lz4.frame.compress(small_scene()))
    return tmp_path / "scene.plm"


def columns(path):
    with open(path, newline="", encoding="utf-8-sig") as file:
        return {column[0]: list(column[1:]) for column in zip(*csv.reader(file))}


def numbers(table, name):
    return [float(cell) for cell in table[name]]


@pytest.mark.parametrize("pack", [lz4.frame.compress, gzip.compress, bytes])
def test_objects_come_go_and_regroup(plug, tmp_path, pack):
    (tmp_path / "scene.plm").write_bytes(pack(small_scene()))
    plug("convert", "scene.plm", "-o", "scene.csv")
    table = columns(tmp_path / "scene.csv")
    assert numbers(table, "time") == [0, 0.1, 0.2, 0.3, 0.4]
    assert numbers(table, "Child.tx") == [-2, -2, -4, -4, -5]
    assert numbers(table, "Late.active") == [0, 1, 1, 1, 0]
    assert numbers(table, "Parent.shape2") == [0, 0, 0, 40, 40]
    assert numbers(table, "Parent.shape0") == [0, 0, 0, 0, 7]
    plug("convert", "scene.plm", "--world", "--space", "unity", "-o", "world.csv")
    assert numbers(columns(tmp_path / "world.csv"), "Child.tx") == [3, 3, 7, 7, 5]


def test_updates_that_nearly_repeat_the_last_are_read_in_full(plug, launch, tmp_path):
    def update(guid, position, *more, kind="TransformUpdate"):
        return item(kind, (1, component(guid)), (4, message(*position)), *more)

    def usual(x):
        return update(PARENT, [(1, x), (2, 1.0), (3, 1.0)])

    scale = (6, message((1, 2.0), (2, 2.0), (3, 2.0)))
    # Each follows a usual update, with the x and y that the frame must then have.
    variants = [
        ([update(PARENT, [(2, 5.0)])], (0, 5)),
        ([update(PARENT, [(1, 6.0), (2, 6.0), (3, 6.0)], scale)], (-6, 6)),
        ([update(PARENT, [(1, 7.0)], (9, 3))], (-7, 0)),
        ([item("TransformUpdate", (1, component(PARENT)), scale, (4, message((2, 8.0))))], (0, 8)),
        ([update(PARENT, [(2, 9.0), (1, 9.0), (3, 9.0)])], (-1, 1)),
        ([update(CHILD, [(1, 9.0), (2, 9.0), (3, 9.0)])], (-1, 1)),
        ([update(PARENT, [(1, 9.0), (2, 9.0), (3, 9.0)], kind="TransformUpdatf")], (-1, 1)),
        ([usual(2.0), usual(3.0), usual(4.0)], (-4, 1)),
    ]
    frames, expected = [[named(PARENT, "Parent"), usual(1.0)]], [(-1, 1)]
    for items, place in variants:
        frames += [[usual(1.0)], [usual(1.0)], items]
        expected += [(-1, 1), (-1, 1), place]
    content = b"".join(frame(10 * i, *items) for i, items in enumerate(frames))
    (tmp_path / "scene.plm").write_bytes(lz4.frame.compress(content))

    plug("convert", "scene.plm", "-o", "scene.csv")
    table = columns(tmp_path / "scene.csv")
    assert list(zip(numbers(table, "Parent.tx"), numbers(table, "Parent.ty"))) == expected
    launch(
        "filesrc location=scene.plm ! plumedemux name=d d.sample_0 ! queue ! m.sample_0"
        " d.plug_0 ! queue ! plumemux name=m layout=plume ! filesink location=back.plm"
    )
    assert plume.content(tmp_path / "back.plm") == content


@pytest.mark.parametrize("between", ["", "identity !"])
def test_pulling_gives_the_file_and_nothing_after_it(launch, tmp_path, between):
    source = "plugtestsrc pattern=objects num-buffers=30"
    launch(f"{source} ! plumemux layout=plume ! filesink location=a.plm")
    for name, line in [("pulled", f"filesrc location=a.plm ! {between}"), ("piped", "fdsrc !")]:
        result = launch(
            f"{line} plumedemux name=d d.plug_0 ! filesink location={name}.raw",
            input=(tmp_path / "a.plm").read_bytes(),
            text=False,
        )
        assert b"WARNING" not in result.stdout + result.stderr
    assert (tmp_path / "pulled.raw").read_bytes() == (tmp_path / "piped.raw").read_bytes() != b""


@pytest.mark.parametrize("source", ["filesrc location=scene.plm", "fdsrc"])
def test_every_byte_comes_back_through_lossless_curves(launch, scene, tmp_path, source):
    both = "plumedemux name=d d.sample_0 ! queue ! m.sample_0 d.plug_0 ! queue !"
    launch(
        f"{source} ! {both} plugcurvefit tolerance=0 distance-tolerance=0 ! plumemux name=m"
        " ! filesink location=small.plm",
        input=scene.read_bytes(),
        text=False,
    )
    launch(
        f"filesrc location=small.plm ! {both} plumemux name=m layout=plume"
        " ! filesink location=back.plm"
    )
    assert UNITY + "Frame" not in [name for _, name, _ in plume.samples(tmp_path / "small.plm")]
    assert plume.content(tmp_path / "back.plm") == small_scene()


def test_a_scene_without_its_start_keeps_names_and_poses(plug, scene, tmp_path):
    result = plug("convert", scene, "--start", 0.25, "--layout", "plume", "-o", "end.plm")
    assert "history" not in result.stderr
    *_, (time, last) = plume.play(tmp_path / "end.plm")
    assert time == 150 * MS
    assert (last[CHILD]["name"], last[CHILD]["position"]) == ("Child", (5, 0, 0))
    assert (last[PARENT]["name"], last[PARENT]["position"]) == ("Parent", (1, 0, 0))


def test_a_selection_stays_where_it_was(plug, scene, tmp_path):
    result = plug("convert", scene, "--select", "Child", "--layout", "plume", "-o", "child.plm")
    poses = [
        {guid: state["position"][0] for guid, state in objects.items()}
        for _, objects in plume.play(tmp_path / "child.plm")
    ]
    assert "after --select" in result.stderr
    assert poses == [{CHILD: x} for x in (3, 3, 7, 7, 5)]
    assert "plume.sample.common.Marker" in [s[1] for s in plume.samples(tmp_path / "child.plm")]


def test_so_does_one_made_in_a_pipeline(launch, scene, tmp_path):
    launch(
        "filesrc location=scene.plm ! plumedemux name=d d.sample_0 ! queue ! m.sample_0 d.plug_0"
        " ! queue ! plugselect select=Child ! plumemux name=m layout=plume"
        " ! filesink location=child.plm"
    )
    child = [dict(objects[CHILD]) for _, objects in plume.play(tmp_path / "child.plm")]
    assert [state["position"][0] for state in child] == [3, 3, 7, 7, 5]
    assert {state["parent"] for state in child} == {None}


def test_a_resampled_scene_has_only_its_new_frames(plug, scene, tmp_path):
    plug("convert", scene, "--rate", 8, "--lossless", "-o", "slow.plm")
    plug("convert", "slow.plm", "--layout", "plume", "-o", "native.plm")
    played = plume.play(tmp_path / "native.plm")
    frames = [(time, objects[CHILD]["position"][0]) for time, objects in played]
    assert [time for time, _ in frames] == [0, 125 * MS, 250 * MS, 375 * MS]
    assert frames[2][1] == 4


def test_blend_shapes_keep_their_numbers_when_the_header_changes(plug, launch, tmp_path):
    (tmp_path / "1.csv").write_text("time,a,b\n0,1,2\n0.5,1,2\n")
    (tmp_path / "2.csv").write_text("time,b,c\n0,3,4\n0.5,3,4\n")
    launch(
        "concat name=c ! plumemux layout=plume ! filesink location=native.plm"
        " filesrc location=1.csv ! plugcsvdec stream-name=face ! c.sink_0"
        " filesrc location=2.csv ! plugcsvdec stream-name=face ! c.sink_1"
    )
    plug("convert", "native.plm", "-o", "shapes.csv")
    table = columns(tmp_path / "shapes.csv")
    assert numbers(table, "face.shape1") == [2, 2, 3, 3]
    assert numbers(table, "face.shape2") == [0, 0, 4, 4]


def test_any_motion_can_be_written_as_plume_items(run, plug, tmp_path):
    line = (
        "plumemux name=m layout=plume ! filesink location=native.plm audiotestsrc num-buffers=2"
        " ! m. plugtestsrc num-buffers=5 ! tee name=t ! queue ! m. t. ! queue ! plugcsvenc"
        " space=unity ! filesink location=walk.csv"
    )
    result = run("gst-launch-1.0", *line.split())
    assert "will not see it" in result.stdout + result.stderr
    run("lz4", "-t", "native.plm")

    found = plume.samples(tmp_path / "native.plm")
    assert [(time, name) for time, name, _ in found[:2]] == [
        (None, "plume.sample.RecordMetadata"),
        (None, UNITY + "settings.GraphicsSettings"),
    ]
    first = next(payload for _, name, payload in found if name == UNITY + "Frame")
    for name, update in plume.items(first):
        assert name.startswith(UNITY)
        if name == UNITY + "TransformUpdate":
            assert all(plume.guid(plume.find(update, 1, 2, *path)) for path in [[1], [2], [3, 1]])

    table = columns(tmp_path / "walk.csv")
    for row, (_, objects) in enumerate(plume.play(tmp_path / "native.plm")):
        head = next(state for state in objects.values() if state["name"] == "Head")
        assert objects[head["parent"]]["name"] == "Neck"
        assert head["rotation"] == tuple(np.float32(table[f"Head.r{axis}"][row]) for axis in "xyzw")
    assert row == 4


def test_oversized_frames_pass_lz4s_own_check(launch, run):
    launch(
        "plugtestsrc pattern=objects objects=1000 num-buffers=3 ! plumemux layout=plume"
        " ! filesink location=many.plm"
    )
    run("lz4", "-t", "many.plm")


@pytest.mark.parametrize("pack", [lz4.frame.compress, gzip.compress])
def test_a_cut_recording_gives_what_came_before(plug, tmp_path, pack):
    whole = pack(b"".join(frame(i, moved(PARENT, i + 0.5)) for i in range(2000)))
    (tmp_path / "cut.plm").write_bytes(whole[: len(whole) // 2])
    assert "cut short" in plug("convert", "cut.plm", "-o", "cut.csv").stderr
    xs = numbers(columns(tmp_path / "cut.csv"), f"{PARENT}.tx")
    assert len(xs) > 500 and xs == [-i - 0.5 for i in range(len(xs))]


@pytest.mark.parametrize("name", RECORDINGS)
def test_real_recordings_match_what_other_readers_found(plug, launch, corpus, tmp_path, name):
    source = corpus / "plume" / f"{name}.plm"
    expected = json.loads(source.with_suffix(".expected.json").read_text())
    counts = Counter()
    for url, count in expected["count_per_type_url"].items():
        counts[url.rpartition("/")[2]] += count
    assert json.loads(plug("info", source, "--json").stdout)["samples"] == counts

    # Without its samples, the file is made from the raw stream alone.
    launch(
        f"filesrc location={source} ! plumedemux name=d d.plug_0 ! plumemux layout=plume"
        " ! filesink location=poses.plm"
    )
    for index, (time, objects) in enumerate(plume.play(tmp_path / "poses.plm")):
        for spot in [spot for spot in expected["spot_values"] if spot["frame_index"] == index]:
            assert time == spot["time_ns"]
            assert objects[plume.guid(spot["transform_guid"])] == dict(
                name=spot["object_name"],
                parent=plume.guid(spot["parent_transform_guid"]),
                **{part: tuple(spot[f"local_{part}"]) for part, _ in plume.POSE_FIELDS.values()},
            )
    assert index + 1 == expected["frame_count"]
    # One recording has an object that it names only as a parent.
    assert len(objects) == expected["transform_or_rect_count"] + ("motion" in name)


def world_points(objects, guid, known):
    """Where the origin and three points 3 cm along the axes of an object are, and its matrix."""
    if guid not in known:
        state = objects[guid]
        x, y, z, w = np.array(state["rotation"]) / np.linalg.norm(state["rotation"])
        cross = np.array([[0, -z, y], [z, 0, -x], [-y, x, 0]])
        local = np.eye(4)
        local[:3, :3] = (np.eye(3) + 2 * w * cross + 2 * cross @ cross) * state["scale"]
        local[:3, 3] = state["position"]
        has_parent = state["parent"] in objects
        matrix = world_points(objects, state["parent"], known)[1] @ local if has_parent else local
        known[guid] = matrix @ np.vstack([np.eye(3, 4) * 0.03, np.ones(4)]), matrix
    return known[guid]


def worst_distance(original, other, step):
    worst = 0.0
    for index, ((_, a), (_, b)) in enumerate(zip(plume.play(original), plume.play(other))):
        known_a, known_b = {}, {}
        for guid in a if index % step == 0 else []:
            error = world_points(a, guid, known_a)[0] - world_points(b, guid, known_b)[0]
            worst = max(worst, np.linalg.norm(error, axis=0).max())
    return worst


def outline(path):
    return [
        (time, name, [kind for kind, _ in plume.items(data)] if name == UNITY + "Frame" else data)
        for time, name, data in plume.samples(path)
    ]


@pytest.mark.parametrize("name", RECORDINGS)
def test_real_recordings_shrink_and_come_back(plug, corpus, tmp_path, name):
    source = corpus / "plume" / f"{name}.plm"
    plug("convert", source, "--copy", "-o", "copy.plm")
    plug("convert", source, "--lossless", "-o", "exact.plm")
    plug("convert", "exact.plm", "--layout", "plume", "-o", "same.plm")
    for same in "copy.plm", "same.plm":
        assert plume.content(tmp_path / same) == plume.content(source)

    plug("convert", source, "-o", "small.plm")
    plug("convert", "small.plm", "--layout", "plume", "-o", "back.plm")
    size = source.stat().st_size
    limit = size / 3 if "motion" in name else size * 1.02 + 1024
    assert (tmp_path / "small.plm").stat().st_size <= limit
    assert outline(tmp_path / "back.plm") == outline(source)
    assert worst_distance(source, tmp_path / "back.plm", step=1 if size < 100_000 else 400) <= 1e-4


def test_real_recordings_are_smaller_than_under_xz(plug, corpus, tmp_path):
    sizes = Counter()
    for source in (corpus / "plume").glob("*.plm"):
        sizes["xz"] += len(lzma.compress(plume.content(source)))
        for name, options in ("default", []), ("exact", ["--exact"]):
            plug("convert", source, *options, "--force", "-o", "small.plm")
            sizes[name] += (tmp_path / "small.plm").stat().st_size
    assert 0 < sizes["default"] <= sizes["xz"]
    assert sizes["exact"] * 1.15 <= sizes["xz"]
