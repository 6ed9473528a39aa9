"""Telling a file's format by its content, decoding its text, and comparing true values."""

import json

import numpy as np
import pytest
from takes import info, read_rows, write_body, write_face, write_table, write_voice


@pytest.mark.parametrize("name", ["take.txt", "take", "take.csv", "take.json", "take.wav"])
def test_content_decides_the_format(plug, tmp_path, name):
    makers = {
        "bvh": write_body,
        "csv": write_face,
        "json": lambda path: path.write_text('[{"jaw": 0.5}, {"jaw": 0.25}]'),
    }

    for expected, make in makers.items():
        make(tmp_path / name)
        assert info(plug, name)["format"] == expected
    write_voice(tmp_path / name)
    assert info(plug, name)["streams"][0]["kind"] == "audio"


@pytest.mark.parametrize(
    "content, words",
    [
        (b"PXR-USDC" + bytes(99), "a USD file"),
        (b"\x02\x50" + bytes(510) + b"\x01\x50\x01\x54" + bytes(508), "a C3D file"),
        (b"#!OML:ASF\n:FULLY-SPECIFIED\n:DEGREES\n1\nroot 0 0 0\n", "AMC"),
    ],
)
def test_a_format_that_is_not_read_is_named(plug, tmp_path, content, words):
    (tmp_path / "clip.dat").write_bytes(content)
    message = plug("convert", "clip.dat", "-o", "a.plm", status=1).stderr

    assert words in message and "does not read" in message and "audio" not in message


def test_a_column_may_be_named_like_another_formats_keyword(plug, tmp_path):
    (tmp_path / "a.csv").write_text('"time","accessors"\n0,1\n0.1,2\n')

    assert info(plug, "a.csv")["format"] == "csv"


@pytest.mark.parametrize(
    "encoding, name", [("shift_jis", "表情"), ("windows-1251", "Челюсть"), ("utf-16le", "Größe")]
)
def test_an_encoding_is_named_and_never_guessed(plug, tmp_path, encoding, name):
    (tmp_path / "a.csv").write_bytes(f"time,{name}\n0,1\n0.1,2\n".encode(encoding))

    assert "--encoding" in plug("convert", "a.csv", "-o", "b.csv", status=1).stderr
    plug("convert", "a.csv", "--encoding", encoding, "-o", "b.csv")
    assert read_rows(tmp_path / "b.csv")[0] == ["time", name]


def worst_scalar(plug, a, b):
    return json.loads(plug("compare", a, b, "--json").stdout)["streams"][0]["scalar"]["error"]


def test_compare_sees_digits_that_float32_lacks(plug, tmp_path):
    t = np.arange(5) / 10
    write_table(tmp_path / "a.csv", time=t, north=4512345.678 + t)
    write_table(tmp_path / "b.csv", time=t, north=4512345.5 + t)

    assert worst_scalar(plug, "a.csv", "b.csv") == pytest.approx(0.178, abs=1e-5)


def test_compare_pairs_blend_shapes_by_meaning_and_scale(plug, tmp_path):
    t = np.arange(5) / 10
    write_table(tmp_path / "a.csv", time=t, jawOpen=t, mouthSmileLeft=2 * t)
    write_table(tmp_path / "b.csv", **{"time": t, "bs.jawOpen": 100 * t, "mouthSmile_L": 210 * t})

    assert worst_scalar(plug, "a.csv", "b.csv") == pytest.approx(0.04, abs=1e-5)


def test_compare_pairs_many_streams(plug, tmp_path):
    t = np.arange(5) / 10
    names = [f"s{i}.csv" for i in range(40)]
    for take, error in [("a.plm", 0), ("b.plm", 1 / 64)]:
        for i, name in enumerate(names):
            write_table(tmp_path / name, time=t, value=t + i * error)
        plug("convert", *(names if error else names[::-1]), "--lossless", "-o", take)
    found = json.loads(plug("compare", "a.plm", "b.plm", "--json").stdout)["streams"]

    assert {s["name"]: s["scalar"]["error"] for s in found} == pytest.approx(
        {f"s{i}": i / 64 for i in range(40)}, abs=1e-6
    )
