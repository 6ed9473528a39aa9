"""Edits of PLUME's scenes keep what earlier Frames built up, as plume.py plays them."""

import copy

import lz4.frame
import plume
import pytest
from plume import UNITY, find, message
from test_plume import CHILD, LATE, MS, PARENT, component, frame, item, moved, named, object_id

LIGHT = ("LightUpdate", b"e" * 32)
SKIN = ("SkinnedMeshRendererUpdate", b"d" * 32)


def states(path):
    """After each Frame, its time and the last value of each field of each thing but for poses."""
    state = {}
    for time, name, payload in plume.samples(path):
        if name != UNITY + "Frame":
            continue
        for kind, content in plume.items(payload):
            subject = find(content, 1, 1).lower() if isinstance(find(content, 1), bytes) else b""
            known = state.setdefault((kind.removeprefix(UNITY), subject), {})
            is_pose = kind.endswith("TransformUpdate")
            known.update((n, v) for n, v in plume.fields(content) if not (is_pose and 4 <= n <= 6))
        yield time, state


def last(pairs):
    *_, (_, found) = pairs
    return found


def at(pairs, time):
    return next(copy.deepcopy(found) for when, found in pairs if when >= time)


def renderer(mesh=None, **weights):
    entries = [(1, message((1, int(name[1:]) or None), (2, w))) for name, w in weights.items()]
    subject = message((1, "d" * 32), (2, object_id(PARENT)))
    return item("SkinnedMeshRendererUpdate", (1, subject), (2, mesh), (5, message(*entries)))


@pytest.fixture
def scene(tmp_path):
    light = (1, message((1, "e" * 32), (2, object_id(CHILD))))
    late = (1, component(LATE))
    records = [
        plume.record(None, "plume.sample.RecordMetadata", message((3, "test"))),
        plume.record(0, UNITY + "settings.QualitySettingsUpdate", message((1, "high"))),
        frame(
            0,
            item("LoadScene", (1, message((1, "5" * 32), (2, "Room")))),
            moved(PARENT, 1.0),
            moved(CHILD, 2.0, parent=PARENT),
            moved(LATE, 7.0),
            named(PARENT, "Parent"),
            named(CHILD, "Secret"),
            named(LATE, "Late"),
            item("LightUpdate", light, (2, "white"), (3, "spot")),
            renderer("mesh", w0=10.0, w1=20.0),
        ),
        plume.record(50 * MS, "plume.sample.common.Marker", message((1, "early"))),
        frame(100, named(CHILD, "Child"), item("TransformDestroy", late), renderer(w1=30.0)),
        frame(200, item("LightUpdate", light, (2, "red")), item("TransformCreate", late)),
        frame(300, moved(PARENT, 3.0)),
        frame(400, moved(PARENT, 5.0), moved(CHILD, 4.0, parent=LATE)),
    ]
    (tmp_path / "scene.plm").write_bytes(lz4.frame.compress(b"".join(records)))
    return tmp_path / "scene.plm"


def test_the_first_frame_holds_the_state_and_no_history(plug, scene, tmp_path):
    plug("convert", scene, "--start", 0.15, "--lossless", "-o", "once.plm")
    plug("convert", "once.plm", "--start", 0.1, "--layout", "plume", "-o", "cut.plm")

    cut = tmp_path / "cut.plm"
    state = at(states(cut), 0)
    weights = [dict(plume.fields(v)) for _, v in plume.fields(state[SKIN][5])]
    assert [time for time, _ in states(cut)] == [50 * MS, 150 * MS]
    assert at(plume.play(cut), 0) == at(plume.play(scene), 300 * MS)
    assert last(plume.play(cut)) == last(plume.play(scene))
    assert (state[LIGHT][2], state[LIGHT][3], state[SKIN][2]) == (b"red", b"spot", b"mesh")
    assert weights == [{2: 10.0}, {1: 1, 2: 30.0}]
    assert {kind for kind, _ in state} >= {"LoadScene", "TransformCreate"}
    assert "TransformDestroy" not in {kind for kind, _ in state}
    assert b"high" in plume.content(cut)
    assert not any(gone in plume.content(cut) for gone in (b"Secret", b"white", b"early"))


def test_resampled_frames_keep_the_objects(plug, scene, tmp_path):
    plug("convert", scene, "--rate", 20, "--start", 0.25, "--lossless", "-o", "small.plm")
    plug("convert", "small.plm", "--layout", "plume", "-o", "a.plm")

    played = [(t // MS, s[PARENT]["position"][0]) for t, s in plume.play(tmp_path / "a.plm")]
    assert played == [(0, 2), (50, 3), (100, 4), (150, 5)]
    assert last(plume.play(tmp_path / "a.plm")) == last(plume.play(scene))
    assert last(states(tmp_path / "a.plm"))[LIGHT] == last(states(scene))[LIGHT]


def test_a_selection_keeps_its_components_and_no_others(plug, scene, tmp_path):
    plug("convert", scene, "--select", "Secret", "--lossless", "-o", "small.plm")
    plug("convert", "small.plm", "--layout", "plume", "-o", "a.plm")

    played = [
        {guid: state["position"][0] for guid, state in objects.items()}
        for _, objects in plume.play(tmp_path / "a.plm")
    ]
    assert played == [{CHILD: x} for x in (3, 3, 3, 5, 11)]
    assert last(states(tmp_path / "a.plm"))[LIGHT] == last(states(scene))[LIGHT]
    assert not any(guid.encode() in plume.content(tmp_path / "a.plm") for guid in (PARENT, LATE))


@pytest.fixture
def egg_hunt(corpus):
    return corpus / "plume" / "v3-egg-hunt-markers.plm"


@pytest.mark.parametrize("edit", ["--start 5", "--start 5 --rate 10"])
def test_a_real_scene_keeps_identifiers_and_names(plug, egg_hunt, tmp_path, edit):
    said = plug("convert", egg_hunt, *edit.split(), "--layout", "plume", "-o", "cut.plm").stderr

    def names(path):
        return {g: (o["name"], o["parent"]) for g, o in last(plume.play(path)).items()}

    def subjects(path):
        return {key: fields.get(1) for key, fields in last(states(path)).items()}

    assert "warning" not in said
    assert names(tmp_path / "cut.plm") == names(egg_hunt)
    assert subjects(tmp_path / "cut.plm") == subjects(egg_hunt)


def test_ticks_between_distant_frames_keep_their_objects(plug, corpus):
    """The folder's check compares every pose. The first two Frames here are 0.67 s apart."""
    path = corpus / "plume" / "v3pre-lsl-inputs-markers.plm"
    edit = "--select Direct*,Terrain --rate 20 --layout plume --out-dir out"

    assert "history" not in plug("convert", path, *edit.split()).stderr
