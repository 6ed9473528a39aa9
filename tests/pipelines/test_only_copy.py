"""Neither --force nor a reused folder costs the only whole copy of a take."""

import hashlib
import os

import plume
import pytest
from takes import info, names_in, write_body, write_voice

EXACT = "small/t1.bvh.plm"


@pytest.fixture(autouse=True)
def source(tmp_path):
    """Long enough for damage to leave some of it, whether it is stored exactly or not."""
    (tmp_path / "archive").mkdir()
    write_body(tmp_path / "archive" / "t1.bvh", seconds=400, rate=100)
    return tmp_path / "archive" / "t1.bvh"


def damage(path):
    data = bytearray(path.read_bytes())
    data[len(data) // 2] ^= 0xFF
    path.write_bytes(data)


@pytest.mark.parametrize(
    "stored, options", [(EXACT, []), (EXACT, ["--tolerance", "0.01"]), ("small/t1.plm", ["--copy"])]
)
def test_a_salvage_knows_its_original(plug, source, tmp_path, stored, options):
    original = source.read_bytes()
    digest = hashlib.sha256(original).hexdigest()
    plug("convert", "archive", "--out-dir", "small", *(["--exact"] if stored == EXACT else []))
    damage(tmp_path / stored)
    plug("convert", stored, *options, "-o", "rest.plm")
    # It still does after more damage.
    damage(tmp_path / "rest.plm")
    plug("convert", "rest.plm", "--copy", "-o", "less.plm")

    assert "the original" in plug("restore", "less.plm", "--out-dir", "archive", "--force").stdout
    assert source.read_bytes() == original
    assert "salvaged" in plug("verify", "less.plm", "--against", source, status=1).stderr
    assert info(plug, "less.plm")["source_details"][0]["original_sha256"] == digest
    assert plume.message((7, bytes.fromhex(digest))) in (tmp_path / "less.plm").read_bytes()


@pytest.mark.parametrize(
    "stored, first, second",
    [
        (EXACT, ["--exact"], []),
        (EXACT, ["--exact"], ["--copy"]),
        (EXACT, ["--exact"], ["--to", "bvh"]),
        ("small/t1.plm", [], ["--copy"]),
        ("small/t1.plm", [], ["--to", "bvh"]),
    ],
)
def test_a_salvage_never_replaces_a_whole_take(plug, tmp_path, stored, first, second):
    command = "convert", "small", "--out-dir", "second", *second, "--force"
    plug("convert", "archive", "--out-dir", "small", *first)
    plug(*command)
    (output,) = (tmp_path / "second").iterdir()
    whole = output.read_bytes()
    damage(tmp_path / stored)

    assert "remove" in plug(*command, status=1).stderr
    assert output.read_bytes() == whole


@pytest.mark.parametrize(
    "verb, options", [("convert", ["--copy"]), ("convert", ["--to", "bvh"]), ("restore", [])]
)
def test_a_stored_salvage_never_replaces_a_whole_file(plug, tmp_path, verb, options):
    command = verb, "small", "--out-dir", "second", *options, "--force"
    plug("convert", "archive", "--out-dir", "small")
    plug(*command)
    (output,) = (tmp_path / "second").iterdir()
    whole = output.read_bytes()
    damage(take := tmp_path / "small" / "t1.plm")
    plug("convert", take, "-o", "rest.plm")
    (tmp_path / "rest.plm").replace(take)

    assert "remove" in plug(*command, status=1).stderr
    assert output.read_bytes() == whole
    output.unlink()
    for _ in "made", "made again":
        plug(*command)


def test_a_salvage_replaces_the_damaged_take(plug, tmp_path):
    plug("convert", "archive", "--out-dir", "small")
    damage(tmp_path / "small" / "t1.plm")
    plug("convert", "small", "--out-dir", "rest")
    plug("convert", "rest", "--out-dir", "small", "--copy", "--force")

    plug("verify", "small")


def test_a_take_whose_index_is_damaged_leaves_its_copy_alone(plug, tmp_path):
    command = "convert", "small", "--out-dir", "second", "--copy", "--force"
    plug("convert", "archive", "--out-dir", "small")
    plug(*command)
    take, copy = tmp_path / "small" / "t1.plm", tmp_path / "second" / "t1.plm"
    whole = copy.read_bytes()
    take.write_bytes(take.read_bytes().replace(b"t1.bvh", b"t2.bvh"))

    assert "remove" in plug(*command, status=1).stderr
    assert copy.read_bytes() == whole


TABLE = "time,a,b\n" + "".join(f"{i / 10},{i % 7},{i % 5}\n" for i in range(50))
MARKERS = (
    "PathFileType\t4\t(X/Y/Z)\tt1.trc\nDataRate\tNumFrames\tNumMarkers\tUnits\n10\t50\t1\tmm\n"
    "Frame#\tTime\tA\t\t\n\t\tX1\tY1\tZ1\n"
) + "".join(f"{i + 1}\t{i / 10}\t{i % 7}\t{i % 5}\t1\n" for i in range(50))


@pytest.mark.parametrize(
    "name, cut",
    [
        ("t1.bvh", lambda text: text[: text.rindex(" ")]),
        ("t1.bvh", lambda text: "".join(text.splitlines(True)[:-5])),
        ("t1.csv", lambda text: text[: text.rindex(",")]),
        ("t1.trc", lambda text: text[: text.rindex("\t")]),
    ],
)
def test_text_that_is_plainly_cut_replaces_only_its_own_take(plug, source, tmp_path, name, cut):
    command = "convert", "archive", "--out-dir", "small", "--force"
    write_body(source, seconds=1)
    text = {"t1.bvh": source.read_text(), "t1.csv": TABLE, "t1.trc": MARKERS}[name]
    source.unlink()
    source.with_name(name).write_text(text)
    plug(*command)
    whole = (take := tmp_path / "small" / "t1.plm").read_bytes()
    source.with_name(name).write_text(cut(text))

    assert "remove" in plug(*command, status=1).stderr
    assert take.read_bytes() == whole
    take.unlink()
    plug(*command)
    plug(*command, "--tolerance", "0.01")


def test_a_shorter_source_that_is_whole_replaces_its_take(plug, source):
    plug("convert", "archive", "--out-dir", "small")
    write_body(source, seconds=1)

    assert "1 converted" in plug("convert", "archive", "--out-dir", "small", "--force").stdout


def test_audio_that_has_no_place_is_an_error(plug, source, tmp_path):
    write_body(source, seconds=1)
    write_voice(voice := source.with_name("t2.wav"), seconds=0.2)
    (tmp_path / "small").mkdir()
    (output := tmp_path / "small" / "t2.plm").symlink_to("elsewhere")
    assert "is a link" in plug("convert", "archive", "--out-dir", "small", status=1).stderr

    output.unlink()
    plug("convert", voice, "--exact", "-o", output)
    assert "only copy" in plug("convert", "archive", "--out-dir", "small", status=1).stderr


def test_cut_audio_replaces_only_its_own_salvage(plug, source, tmp_path):
    command = "convert", "archive", "--out-dir", "small", "--force"
    write_body(source, seconds=1)
    write_voice(voice := source.with_suffix(".wav"), seconds=2)
    plug(*command)
    whole = (tmp_path / "small" / "t1.plm").read_bytes()
    os.truncate(voice, voice.stat().st_size // 2)
    plug(*command, status=1)

    assert (tmp_path / "small" / "t1.plm").read_bytes() == whole
    (tmp_path / "small" / "t1.plm").unlink()
    plug(*command)
    write_body(source, seconds=1, speed=20)
    assert "1 converted" in plug(*command).stdout


def test_a_copy_of_an_exact_file_is_updated_and_repaired(plug, source, tmp_path):
    command = "convert", "small", "--out-dir", "second", "--copy"
    copy = tmp_path / "second" / "t1.bvh.plm"
    plug("convert", "archive", "--out-dir", "small", "--exact")
    plug(*command)
    os.utime(source, (1e9, 1e9))
    plug("convert", "archive", "--out-dir", "small", "--exact")

    for _ in "another time", "damaged":
        assert "--force replaces it" in plug(*command, status=1).stderr
        plug(*command, "--force")
        assert copy.read_bytes() == (tmp_path / EXACT).read_bytes()
        damage(copy)


@pytest.mark.parametrize(
    "link, target", [("day", "../archive"), ("day/t1.bvh", "../../archive/t1.bvh")]
)
def test_nothing_is_written_through_a_link(plug, source, tmp_path, link, target):
    original = source.read_bytes()
    (tmp_path / "new" / "day").mkdir(parents=True)
    write_body(tmp_path / "new" / "day" / "t1.bvh", seconds=1)
    (tmp_path / "small" / link).parent.mkdir(parents=True)
    (tmp_path / "small" / link).symlink_to(target)
    error = plug("convert", "new", "--out-dir", "small", "--to", "bvh", "--force", status=1).stderr

    assert f"small/{link} is a link" in error
    assert source.read_bytes() == original and names_in(source.parent) == ["t1.bvh"]


def test_the_links_of_a_folder_that_is_converted_in_place_are_followed(plug, source, tmp_path):
    (tmp_path / "all").mkdir()
    (tmp_path / "all" / "day").symlink_to("../archive")
    plug("convert", "all", "--out-dir", "all")

    assert names_in(source.parent) == ["t1.bvh", "t1.plm"]


def test_the_output_folder_may_be_a_link(plug, tmp_path):
    (tmp_path / "disk").mkdir()
    (tmp_path / "small").symlink_to("disk")
    plug("convert", "archive", "--out-dir", "small/")

    assert names_in(tmp_path / "disk") == ["t1.plm"]


def test_a_link_to_a_stored_take_is_left_out(plug, source, tmp_path):
    source.with_name("latest.bvh").symlink_to("t1.bvh")
    plug("convert", "archive", "--out-dir", "small", "--exact")

    assert "latest.bvh" in plug("convert", "small", "--out-dir", "lossy").stderr
    assert names_in(tmp_path / "lossy") == ["t1.plm"]
