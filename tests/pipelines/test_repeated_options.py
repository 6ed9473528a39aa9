"""An option that is given twice applies to the outputs after it, or is an error."""

import re

import numpy as np
import pytest
from takes import names_in, read_body, read_table, read_wav, streams, write_body, write_face
from takes import write_voice


@pytest.fixture(autouse=True)
def inputs(tmp_path):
    write_body(tmp_path / "body.bvh")
    write_face(tmp_path / "face.csv")
    return write_voice(tmp_path / "voice.wav")


@pytest.fixture
def convert(plug):
    return lambda line, **options: plug("convert", *line.split(), **options)


def test_each_output_gets_its_rate(convert, tmp_path):
    result = convert("body.bvh -o same.bvh --rate 25 -o a.bvh -o b.bvh --rate=10 --output c.bvh")

    for name, rate in (("same", 50), ("a", 25), ("b", 25), ("c", 10)):
        walked = read_body(tmp_path / f"{name}.bvh")[:, 0]
        assert walked == pytest.approx(10 * np.arange(2 * rate) / rate, abs=1e-3)
    assert len(set(result.stderr.splitlines())) == len(result.stderr.splitlines())


def test_an_option_given_once_applies_to_all(convert, tmp_path):
    convert("face.csv --select Jaw* -o a.csv --select Eye* --select Jaw* -o b.csv --rate 10")
    a, b = read_table(tmp_path / "a.csv"), read_table(tmp_path / "b.csv")

    assert list(a) == ["time", "JawOpen"] and list(b) == ["time", "JawOpen", "EyeBlinkLeft"]
    assert len(a["time"]) == len(b["time"]) == 20


def test_a_take_is_split_in_time(convert, tmp_path, inputs):
    convert("voice.wav --start 0 --end 0.5 -o a.wav --start 0.5 --end 2 -o b.wav")

    assert read_wav(tmp_path / "a.wav")[3] == inputs[:8000]
    assert read_wav(tmp_path / "b.wav")[3] == inputs[8000:]


def test_a_master_and_a_small_copy(plug, convert):
    convert("face.csv --lossless -o a.plm --tolerance 0.01 -o b.plm --tolerance 0.1 -o c.plm")

    assert [streams(plug, f"{name}.plm")["face"]["tolerance"] for name in "abc"] == [0, 0.01, 0.1]


def test_formats(convert, tmp_path):
    convert("body.bvh --to json -o a --to csv -o b")
    convert("body.bvh --to curves --rate 25 -o c.json --rate 10 -o d.bvh")

    assert (tmp_path / "a").read_text()[0] == "{" and "time" in read_table(tmp_path / "b")
    assert len(read_body(tmp_path / "d.bvh")) == 20


def test_an_offset_for_each_stream_applies_to_all(plug, convert):
    convert("face.csv body.bvh --offset face=1 -o a.plm --offset body=2 -o b.plm")

    for name in ("a.plm", "b.plm"):
        assert [stream["start_ns"] for stream in streams(plug, name).values()] == [1e9, 2e9]


def test_a_later_failure_leaves_no_earlier_output(convert, tmp_path):
    convert("face.csv --start 1 -o a.csv --start 100 -o b.csv", status=1)
    assert "twice" in convert("face.csv --rate 1 -o a.csv --rate 2 -o ./a.csv", status=2).stderr

    assert names_in(tmp_path) == ["body.bvh", "face.csv", "voice.wav"]


@pytest.mark.parametrize(
    "line, option",
    [
        ("convert body.bvh --rate 24 --rate 60 -o a.bvh", "--rate"),
        ("convert body.bvh --rate 24 -o a.bvh --rate 60", "--rate"),
        ("convert body.bvh --rate 24 --rate 60 --out-dir out", "--rate"),
        ("convert body.bvh --offset 1 --offset 2 -o a.plm", "--offset"),
        ("convert body.bvh --offset body=1 --offset Body=2 -o a.plm", "--offset"),
        ("convert body.bvh --choose g=a --choose g=b -o a.plm", "--choose"),
        ("convert --unit 1 body.bvh --unit=0.01 body.bvh -o a.plm", "--unit"),
        ("convert body.bvh --out-dir a --out-dir b", "--out-dir"),
        ("convert body.bvh --out-dir a --shard 0/2 --shard 1/2", "--shard"),
        ("info body.bvh --unit 1 --unit 2", "--unit"),
        ("compare body.bvh body.bvh --stream a --stream b", "--stream"),
        ("record --audio none --listen 127.0.0.1:9 -o a.plm --output b.plm", "--output"),
        ("play body.bvh --unit 1 --unit 2", "--unit"),
    ],
)
def test_the_last_never_wins(plug, tmp_path, line, option):
    assert re.match(f"plug: {option} ", plug(*line.split(), status=2).stderr)
    assert names_in(tmp_path) == ["body.bvh", "face.csv", "voice.wav"]


def test_the_same_value_twice_is_no_conflict(convert):
    convert("--unit 0.01 body.bvh --unit=0.01 body.bvh --force -o a.plm --force -o b.plm")
