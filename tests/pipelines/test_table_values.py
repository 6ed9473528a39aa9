"""The values of tables: many digits, text, NaN, thousands, headings, and the names of shapes."""

import json
import re
from decimal import Decimal

import pytest
from takes import read_rows, write_body


@pytest.fixture
def convert(plug, tmp_path):
    """Converts text to a take and back. Returns the rows, and what the first step printed."""

    def run_both(text, *reading, writing=()):
        (tmp_path / "in.csv").write_text(text)
        result = plug("convert", "in.csv", *reading, "-o", "a.plm", "--force")
        plug("convert", "a.plm", *writing, "-o", "out.csv", "--force")
        return read_rows(tmp_path / "out.csv"), result.stdout + result.stderr

    return run_both


def ramps(n_rows=200, **columns):
    """A table at 100 Hz, from each column's first value and step. Returns its text and values."""
    values = {
        name.replace("_", "."): [Decimal(first) + Decimal(step) * i for i in range(n_rows)]
        for name, (first, step) in columns.items()
    }
    rows = [
        ",".join([str(i / 100), *(f"{column[i]:f}" for column in values.values())])
        for i in range(n_rows)
    ]
    return "\n".join([",".join(["time", *values]), *rows]) + "\n", values


def errors(rows, values, skip=0):
    return {
        name: max(abs(Decimal(row[i]) - true) for row, true in zip(rows[1:], values[name][skip:]))
        for i, name in enumerate(rows[0])
        if i > 0
    }


FAR = {
    "lat": ("-33.8567844", "0.0000003"),
    "east": ("6251234.567", "0.013"),
    "clock": ("1700000000.123456", "0.010001"),
    "counter": ("4000000001", "1"),
    "serial": ("123456789012", "0"),
    "span": ("20000001", "100003"),
    "fine": ("0.50000001", "0.000000001"),
}


def test_far_values_keep_every_digit_when_lossless(convert):
    text, values = ramps(**FAR)
    rows, _ = convert(text, "--lossless")

    assert errors(rows, values) == dict.fromkeys(FAR, 0)


@pytest.mark.parametrize(
    "edit, skip",
    [((), 0), (("--start", "0.5"), 50), (("--rate", "100"), 0), (("--select", "east,counter"), 0)],
)
def test_far_values_are_within_the_bound_after_an_edit(convert, edit, skip):
    text, values = ramps(**FAR)
    rows, _ = convert(text, *edit)

    assert len(rows) == 201 - skip
    for name, error in errors(rows, values, skip).items():
        extent = values[name][-1] - values[name][0]
        assert error <= (0 if name in ("counter", "span") else min(0.001, extent / 1000)), name


@pytest.mark.parametrize("options", [(), ("--lossless",), ("--tolerance", "0.00001")])
def test_what_float32_rounds_off_is_in_the_printed_bound(convert, options):
    text, values = ramps(wide=("-3000.1234567", "31.7654321"))
    rows, said = convert(text, *options)

    assert 0 < errors(rows, values)["wide"] <= float(re.search(r"within (\S+)", said)[1]) < 0.0015


def test_a_column_that_cannot_be_held_is_an_error(plug, convert, tmp_path):
    text, _ = ramps(a=("0", "1"), ticks=("1700000000000001", "10000003"))
    (tmp_path / "in.csv").write_text(text)

    assert 'the column "ticks"' in plug("convert", "in.csv", "-o", "a.plm", status=1).stderr
    assert convert(text, "--skip-columns", "ticks")[0][0] == ["time", "a"]


@pytest.mark.parametrize("edit", [(), ("--select", "rover"), ("--world",), ("--space", "unity")])
def test_a_node_far_from_zero(convert, edit):
    far = dict(rover_tx=("512345.678", "0.011"), rover_ty=("1", "0"), rover_tz=("-6251234", "0.3"))
    text, values = ramps(**far, a=("0", "1"))
    rows, _ = convert(text, writing=edit)

    if "unity" in edit:
        values["rover.tx"] = [-x for x in values["rover.tx"]]
    rows = [row[:-4] if "--world" in edit else row for row in rows]
    assert rows[0][-3:] == ["rover.tx", "rover.ty", "rover.tz"]
    assert max(errors(rows, values).values()) <= 0.0001


def test_ordinary_columns_have_no_origin(plug, convert):
    convert(ramps(px=("277.2761234", "0.37"), frame=("1000000", "1"), pa=("101325.5", "0.5"))[0])
    (stream,) = json.loads(plug("info", "--json", "a.plm").stdout)["streams"]

    assert stream["metadata"] == {}


SPELLINGS = {
    "nan": "-nan(ind) nan(snan) NaN -nan nan(0x8000) 1.#QNAN -1.#IND00 1.#QNAN0e+000 1.#QO NaNQ",
    "inf": "inf INF +Infinity 1.#INF 1.#INF00 1.#J \u221e",
    "-inf": "-inf -Infinity -1.#INF00e+000",
}


@pytest.mark.parametrize("meaning", SPELLINGS)
def test_every_spelling_of_what_is_not_finite(convert, meaning):
    cells = [*SPELLINGS[meaning].split(), "2"]
    rows, _ = convert("time,a\n" + "".join(f"{i / 10},{cell}\n" for i, cell in enumerate(cells)))

    assert [row[1] for row in rows[1:]] == [meaning] * (len(cells) - 1) + ["2"]


def test_text_comes_back_however_late_it_begins(convert):
    events = [""] * 900 + ["None", "go, now", "3", "go, now", "stop"]
    text = "time,event,a\n" + "".join(f'{i / 100},"{e}",{i}\n' for i, e in enumerate(events))

    assert [row[1] for row in convert(text)[0][1:]] == events
    assert [row[1] for row in convert(text, "--start", "9.02")[0][1:]] == events[902:]


@pytest.mark.parametrize(
    "cell, mark, value",
    [("1,234", "point", 1234), ("1,234", "comma", 1.234), ("1.234.567,5", "comma", 1234567.5)],
)
def test_thousands_are_never_guessed(plug, convert, tmp_path, cell, mark, value):
    text = f'time,a\n0,"{cell}"\n'
    (tmp_path / "in.csv").write_text(text)

    assert "--decimal-mark" in plug("convert", "in.csv", "-o", "a.plm", status=1).stderr
    assert float(convert(text, "--decimal-mark", mark, "--lossless")[0][1][1]) == value


def test_thousands_grouped_by_spaces(convert):
    rows, _ = convert("time;a\n0;12\u00a0345,5\n0,1;-1'000\n0,2;7\n", "--lossless")

    assert [row[1] for row in rows[1:]] == ["12345.5", "-1000", "7"]


@pytest.mark.parametrize(
    "headings",
    [
        "scorer,net,net,net,net\npart,nose,nose,ear,ear\ntime,x,y,x,y",
        "Take 3\n,nose,,ear,\ntime,x,y,x,y",
        "time,nose,nose,ear,ear\n,x,y,x,y",
    ],
)
def test_rows_of_headings_are_joined(convert, headings):
    rows, _ = convert(f"{headings}\n0,1,2,3,4\n")

    assert rows == [["time", "nose.x", "nose.y", "ear.x", "ear.y"], ["0", "1", "2", "3", "4"]]


def as_take(convert, text, *reading):
    heading, *rows = convert(text, "--lossless", *reading, writing=("--to", "livelink"))[0]
    assert len(heading) == 63
    return {name: float(cell) for name, cell in zip(heading[2:], rows[-1][2:]) if cell != "0"}


@pytest.mark.parametrize(
    "heading",
    [
        "time,blendShapes.EyeBlinkLeft,blendShapes.JawOpen,blendShapes.MouthLeft",
        "time,eyeBlink_L,jawOpen,mouth_L",
    ],
)
def test_each_shape_goes_to_the_column_that_the_app_has_for_it(convert, heading):
    # The app heads ARKit's mouthLeft as MouthRight.
    wanted = {"EyeBlinkLeft": 1, "JawOpen": 0.5, "MouthRight": 0.25}

    assert as_take(convert, f"{heading}\n0,1,0.5,0.25\n") == wanted


PERCENT = "time,jawOpen,HeadYaw\n0,0,0.5\n0.1,4.3,0.5\n0.2,57.5,0.5\n"


def test_weights_in_percent(convert):
    rows, said = convert(PERCENT, "--lossless")

    assert "percent" in said and [row[1] for row in rows[1:]] == ["0", "4.3", "57.5"]
    assert as_take(convert, PERCENT) == {"JawOpen": 0.575, "HeadYaw": 0.5}
    assert as_take(convert, PERCENT, "--weights", "fraction")["JawOpen"] == 57.5
    assert as_take(convert, "time,jawOpen\n0,1.5\n", "--weights", "percent")["JawOpen"] == 0.015


def test_an_overshoot_or_a_glitch_is_not_percent(convert):
    weights = [0.5] * 100 + [1.3, 40, 0.75]
    text = "time,jawOpen\n" + "".join(f"{i / 100},{w}\n" for i, w in enumerate(weights))

    assert as_take(convert, text) == {"JawOpen": 0.75}


def test_the_hierarchy_that_a_table_lacks_is_named(plug, tmp_path):
    write_body(tmp_path / "body.bvh")

    assert "no hierarchy" in plug("convert", "body.bvh", "-o", "a.csv").stderr
    assert "hierarchy" not in plug("convert", "body.bvh", "--world", "-o", "b.csv").stderr


def test_exaggerated_weights_are_not_percent(convert):
    text = "time,jawOpen\n" + "".join(f"{i / 100},{i / 10}\n" for i in range(26))

    assert as_take(convert, text) == {"JawOpen": 2.5}
