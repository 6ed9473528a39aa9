"""PLUME's layout stores only changes. After a loss, no pose that may be wrong is measured."""

import random

import lz4.frame
import numpy as np
import plume
import pytest
from plume import UNITY, message
from reference.container import File
from test_damage import SECOND, block_at, changed, demuxed, lost, without_block, without_index
from test_plume import CHILD, LATE, PARENT, columns, component, item, moved, named, object_id
from takes import write_table

FRAME = UNITY + "Frame"
TIMES = np.arange(800) / 20
# Each copy of bad.plm, as the options of the conversions that make it.
COPIES = [
    [],
    ["--copy"],
    ["--lossless"],
    ["--layout plume"],
    ["--lossless", "--layout plume"],
    ["--copy", "--layout plume"],
]
DAMAGES = {
    "changed": lambda data, at: changed(data, at + 30),
    "changed, no index": lambda data, at: without_index(changed(data, at + 30)),
    "removed": without_block,
    "removed, no index": lambda data, at: without_index(without_block(data, at)),
}


def tables(plug, launch, tmp_path):
    """The scene of bad.plm as a table: from the file, through each copy, and from a pipe."""
    for steps in COPIES:
        name = "bad.plm"
        for place, options in enumerate(steps):
            plug("convert", name, *options.split(), "--force", "-o", name := f"{place}.plm")
        plug("convert", name, "--force", "-o", "out.csv")
        yield columns(tmp_path / "out.csv")
    launch(
        "filesrc location=bad.plm ! queue ! plumedemux name=d d.plug_0 ! plumemux"
        " ! filesink location=piped.plm"
    )
    plug("convert", "piped.plm", "--force", "-o", "out.csv")
    yield columns(tmp_path / "out.csv")


def measured(table, column):
    """By time, the values of the rows in which the column's node is active."""
    flags = table.get(column.partition(".")[0] + ".active", ["1"] * len(table["time"]))
    rows = zip(table["time"], table[column], flags)
    return {round(float(time), 3): float(cell) for time, cell, flag in rows if cell and flag == "1"}


def step(time):
    """Changes once in each block of 10 s, so a lost block takes the only record of a change."""
    return (time + 5) // 10


@pytest.fixture
def steps(plug, tmp_path):
    write_table(tmp_path / "face.csv", time=TIMES, JawOpen=step(TIMES), JawLeft=TIMES)
    plug("convert", "face.csv", "--layout", "plume", "-o", "face.plm")
    return (tmp_path / "face.plm").read_bytes()


@pytest.mark.parametrize("start", [0, 10])
@pytest.mark.parametrize("damage", DAMAGES)
def test_plugs_own_frames_lose_only_the_block(plug, launch, tmp_path, steps, damage, start):
    (tmp_path / "bad.plm").write_bytes(DAMAGES[damage](steps, block_at(steps, start + 5, FRAME)))
    ((begin, end),) = lost(plug, "bad.plm")["scene"]
    assert (begin / SECOND, end / SECOND) == pytest.approx((start, start + 10), abs=0.051)
    expected = {time: step(time) for time in TIMES.round(3) if not start <= time < start + 10}
    for table in tables(plug, launch, tmp_path):
        assert measured(table, "face.shape0") == expected


@pytest.mark.parametrize("first", [True, False])
def test_the_gap_lasts_until_the_state_is_repeated(plug, launch, tmp_path, first):
    """These Frames are large, so a block holds far less than a second of them."""
    launch(
        "plugtestsrc num-buffers=120 ! tee name=t ! queue ! plumemux layout=plume"
        " ! filesink location=walk.plm t. ! queue ! plugcsvenc ! filesink location=walk.csv"
    )
    data = (tmp_path / "walk.plm").read_bytes()
    at = block_at(data, 0 if first else 1.5, FRAME)
    (tmp_path / "bad.plm").write_bytes(without_index(without_block(data, at)))
    ((_, end),) = lost(plug, "bad.plm")["scene"]
    assert end in (SECOND, 2 * SECOND)
    whole = columns(tmp_path / "walk.csv")
    for table in tables(plug, launch, tmp_path):
        assert not any(name.endswith(".active") for name in table)
        for column in ("Hips.ty", "Head.rx"):
            found = measured(table, column)
            assert found.items() <= measured(whole, column).items()
            assert sum(time >= end / SECOND for time in found) == 120 - 30 * end / SECOND


def whole_state(guid, x, parent="0" * 32):
    pose = (4, message((1, x))), (5, message((4, 1.0))), (6, message((1, 1.0), (2, 1.0), (3, 1.0)))
    return [
        item("TransformUpdate", (1, component(guid)), (2, component(parent)), *pose),
        item("GameObjectUpdate", (1, object_id(guid)), (3, 1)),
    ]


def record_scene(plug, tmp_path, changes, seconds=range(50)):
    """A Frame a second as PLUME writes them, copied into blocks of 10 s."""
    frames = [
        plume.record(time * SECOND, FRAME, message((1, 2 * place + 1), *changes.get(time, [])))
        for place, time in enumerate(seconds)
    ]
    (tmp_path / "scene.plm").write_bytes(lz4.frame.compress(b"".join(frames)))
    plug("convert", "scene.plm", "--copy", "-o", "whole.plm")
    return (tmp_path / "whole.plm").read_bytes()


OPENING = [
    moved(PARENT, 1.0),
    moved(CHILD, 2.0, parent=PARENT),
    named(PARENT, "Parent"),
    named(CHILD, "Child"),
]


@pytest.mark.parametrize("damage", DAMAGES)
def test_plumes_objects_are_untracked_until_they_are_known(plug, launch, tmp_path, damage):
    changes = {
        0: OPENING,
        15: [moved(PARENT, 3.0)],
        25: [moved(LATE, 4.0), item("TransformCreate", (1, component(LATE))), named(LATE, "Late")],
        30: whole_state(CHILD, 5.0, PARENT),
        40: whole_state(PARENT, 6.0),
    }
    data = record_scene(plug, tmp_path, changes)
    (tmp_path / "bad.plm").write_bytes(DAMAGES[damage](data, block_at(data, 15, FRAME)))
    for table in tables(plug, launch, tmp_path):
        for column, before, after in (("Parent.tx", -1, -6), ("Child.tx", -2, -5)):
            expected = dict.fromkeys(range(10), before) | dict.fromkeys(range(40, 50), after)
            assert measured(table, column) == expected
        assert measured(table, "Late.tx") == dict.fromkeys(range(25, 50), -4)

    plug("convert", "bad.plm", "--start", 22, "--layout", "plume", "-o", "cut.plm")
    plug("convert", "cut.plm", "-o", "cut.csv")
    assert measured(columns(tmp_path / "cut.csv"), "Parent.tx") == dict.fromkeys(range(18, 28), -6)


def test_so_are_a_prototypes_objects_and_a_bare_parent(plug, launch, tmp_path):
    """The identifier of the object does not name its transform, and the parent has no items."""
    identifier = message((1, CHILD), (2, message((1, LATE), (2, LATE))))
    update = item("TransformUpdate", (1, identifier), (2, component(PARENT)))
    data = record_scene(plug, tmp_path, {0: [update]})
    (tmp_path / "bad.plm").write_bytes(changed(data, block_at(data, 15, FRAME) + 30))
    for table in tables(plug, launch, tmp_path):
        assert f"{LATE}.tx" not in table
        for guid in CHILD, PARENT:
            assert list(measured(table, f"{guid}.tx")) == list(range(10))


def test_a_pause_in_a_file_with_no_index_leaves_objects_tracked(plug, launch, tmp_path):
    seconds = [*range(10), *range(20, 30)]
    data = record_scene(plug, tmp_path, {0: OPENING}, seconds)
    (tmp_path / "bad.plm").write_bytes(without_index(data))
    plug("convert", "bad.plm", "-o", "out.csv")
    assert list(measured(columns(tmp_path / "out.csv"), "Parent.tx")) == seconds


def test_a_change_in_a_lost_chunk_is_made_up_for_in_plumes_layout(plug, tmp_path):
    record_scene(plug, tmp_path, {0: OPENING, 45: [moved(PARENT, 3.0)]}, range(80))
    plug("convert", "scene.plm", "--lossless", "-o", "curves.plm")
    data = (tmp_path / "curves.plm").read_bytes()
    records = [
        plume.record(time, name, payload[:-2] + b"\xff\xff" if is_hit else payload)
        for _, (time, name, payload) in File(data).records
        for is_hit in [name == "plug.Packet" and time == 30 * SECOND]
    ]
    (tmp_path / "bad.plm").write_bytes(lz4.frame.compress(b"".join(records)))
    plug("convert", "bad.plm", "--layout", "plume", "-o", "back.plm")
    assert [start for start, _ in demuxed(tmp_path / "back.plm", False)[1]] == [30 * SECOND]
    *_, (_, last) = plume.play(tmp_path / "back.plm")
    assert last[PARENT]["position"] == (3, 0, 0)


def test_joined_streams_keep_their_gaps(plug, launch, tmp_path):
    for name in ("a", "b"):
        write_table(tmp_path / f"{name}.csv", time=TIMES, JawOpen=step(TIMES))
    rows = (tmp_path / "a.csv").read_text().splitlines()
    rows[201:401] = [row.partition(",")[0] + "," for row in rows[201:401]]
    (tmp_path / "a.csv").write_text("\n".join(rows) + "\n")
    plug("convert", "a.csv", "b.csv", "--layout", "plume", "-o", "bad.plm")
    everything = {time: step(time) for time in TIMES.round(3)}
    for table in tables(plug, launch, tmp_path):
        assert measured(table, "b.shape0") == everything
        assert measured(table, "a.shape0") == {
            time: value for time, value in everything.items() if not 10 <= time < 20
        }


def test_a_large_scenes_header_survives_damage(plug, tmp_path):
    source = random.Random(1)
    objects = [f"{source.getrandbits(128):032x}" for _ in range(300)]
    records = [plume.record(0, FRAME, message((1, 1), *(moved(each, 1.0) for each in objects)))]
    records += [plume.record(i * 11 * SECOND, FRAME, message((1, i + 1))) for i in (1, 2)]
    (tmp_path / "in.plm").write_bytes(lz4.frame.compress(b"".join(records)))
    plug("convert", "in.plm", "-o", "small.plm")
    data = (tmp_path / "small.plm").read_bytes()
    setups = [at for at, record in File(data).records if record.type == "plug.Stream"]
    (tmp_path / "bad.plm").write_bytes(changed(data, setups[0] + 30))
    plug("convert", "bad.plm", "-o", "out.csv")
    plug("convert", "small.plm", "-o", "whole.csv")
    assert columns(tmp_path / "out.csv") == columns(tmp_path / "whole.csv")
