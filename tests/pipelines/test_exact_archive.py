"""plug convert --exact: one file, the way back to its own format, and a folder."""

import hashlib
import json
import lzma
import os
import random
import re
import resource
import shutil
import stat
import subprocess
import wave

import lz4.frame
import numpy as np
import plume
import pytest
from conftest import ROOT
from takes import names_in, read_body, read_table, streams, write_body, write_face, write_voice

PACK = ("convert", "in", "--out-dir", "out", "--exact")
# Root may read and write anything, unless it gives up these rights.
AS_USER = ["setpriv", "--bounding-set=-dac_override,-dac_read_search"] if os.geteuid() == 0 else []


@pytest.fixture
def source(tmp_path):
    top = tmp_path / "in"
    top.mkdir()
    write_body(top / "t1.bvh", seconds=0.4)
    write_face(top / "t1.csv", seconds=0.4)
    write_voice(top / "t1.wav", seconds=0.4)
    (top / "notes.txt").write_text("Tuesday, second take\n")
    return top


@pytest.fixture
def as_user(run):
    if subprocess.run([*AS_USER, "true"]).returncode != 0:
        pytest.skip("cannot give up root's rights")
    return lambda *arguments, **options: run(*AS_USER, "plug", *arguments, **options)


def survey(top):
    """The mode, time and content of everything under `top`, by its relative path."""
    found = {}
    for path in [top, *top.rglob("*")]:
        status = path.lstat()
        if path.is_symlink():
            content = os.readlink(path)
        else:
            content = path.read_bytes() if path.is_file() else None
        found[str(path.relative_to(top))] = (status.st_mode, status.st_mtime_ns, content)
    return found


def check_mirror(source, archive, takes):
    before, after = survey(source), survey(archive)
    for name in takes:
        assert after.pop(name + ".plm")[:2] == before.pop(name)[:2], name
    assert after == before


def stored_bytes(plug, path):
    return plug("convert", path, "-o", "-", text=False).stdout


@pytest.mark.parametrize(
    "name, content, warning",
    [
        ("a.bvh", lambda body: body.replace(b"\n", b" \r\n"), None),
        ("a.bvh", lambda body: body[:-300] + b"\xff" + body[-300:], "line"),
        ("a.bvh", lambda body: body.replace(b"Hips", b"\x8d\x98"), "--encoding"),
        ("a.csv", lambda body: b"", "empty"),
        ("a.fbx", lambda body: random.Random(1).randbytes(5000), "will not play"),
        ("a.plm", lambda body: b"not a container", "will not play"),
    ],
)
def test_any_bytes_come_back(plug, source, tmp_path, name, content, warning):
    data = content((source / "t1.bvh").read_bytes())
    (tmp_path / name).write_bytes(data)
    stored = plug("convert", name, "--exact", "-o", "x.plm")
    back = plug("convert", "x.plm", "-o", "back" + name)

    assert warning in stored.stderr if warning else not stored.stderr
    assert (tmp_path / ("back" + name)).read_bytes() == data
    assert back.stdout.endswith("the original bytes\n")


@pytest.mark.parametrize(
    "words, advice",
    [
        ("--rate 24 -o x.plm", "afterwards"),
        ("--lossless -o x.plm", "leave out --lossless"),
        ("--copy -o x.plm", "to mend"),
        ("--stream t1 -o x.plm", "whole file"),
        ("-o x.bvh", "writes a .plm"),
        ("-o -", "name a file"),
        ("in/t1.wav -o x.plm", "--out-dir"),
        ("--to plm -o x.plm --to plm -o y.plm", "--out-dir"),
        ("--time-unit ms -o x.plm", "no effect"),
        ("--time-unit ms --out-dir x", "no effect"),
    ],
)
def test_wrong_usage(plug, source, tmp_path, words, advice):
    assert advice in plug("convert", "in/t1.bvh", "--exact", *words.split(), status=2).stderr
    assert os.listdir(tmp_path) == ["in"]


def test_options_are_stored_and_an_edit_converts(plug, source, tmp_path):
    plug("convert", "in/t1.bvh", "--exact", "--unit", 0.5, "-o", "x.plm")
    plug("convert", "x.plm", "--unit", 0.5, "-o", "same.bvh", "-o", "also.csv")
    plug("convert", "x.plm", "--end", 0.2, "-o", "cut.bvh")
    piped = plug("convert", "x.plm", "--to", "bvh", "-o", "-", text=False).stdout

    assert piped == (tmp_path / "same.bvh").read_bytes() == (source / "t1.bvh").read_bytes()
    assert float(streams(plug, "x.plm")["t1"]["metadata"]["unit"]) == 0.5
    assert (tmp_path / "also.csv").exists()
    whole = read_body(source / "t1.bvh")
    assert np.allclose(read_body(tmp_path / "cut.bvh"), whole[:10], atol=1e-3)


def test_an_option_for_the_input_gives_the_original_only_if_it_was_guessed(plug, source, tmp_path):
    plug("convert", "in/t1.bvh", "--exact", "-o", "x.plm")
    unit = streams(plug, "x.plm")["t1"]["metadata"]["unit"]
    plug("convert", "x.plm", "--unit", unit, "-o", "same.bvh")

    assert (tmp_path / "same.bvh").read_bytes() == (source / "t1.bvh").read_bytes()
    assert "written anew" in plug("convert", "x.plm", "--unit", 0.5, "-o", "other.bvh").stderr


def test_compare_reads_exact_files_as_they_were_stored(plug, source):
    plug("convert", "in/t1.bvh", "--exact", "-o", "a.plm")
    plug("convert", "in/t1.bvh", "--exact", "--unit", 0.5, "-o", "b.plm")
    plug("convert", "in/t1.bvh", "--lossless", "-o", "c.plm")

    for pair in ("a.plm", "b.plm"), ("b.plm", "a.plm"), ("c.plm", "b.plm"):
        (stream,) = json.loads(plug("compare", *pair, "--json").stdout)["streams"]
        assert stream["distance"]["error"] > 1


@pytest.mark.parametrize("has_times", [False, True])
def test_a_loop_that_is_longer_than_a_piece_is_as_small_as_under_xz(plug, tmp_path, has_times):
    rows = np.tile(np.random.default_rng(1).normal(size=(2000, 80)), (3, 1))
    rows[:, 0] = np.arange(len(rows)) if has_times else 0
    np.savetxt(tmp_path / "a.csv", rows, "%.5f", ",")
    plug("convert", "a.csv", "--exact", "-o", "a.plm")
    peer = len(lzma.compress((tmp_path / "a.csv").read_bytes()))

    assert (tmp_path / "a.plm").stat().st_size < 1.05 * peer


def test_a_loop_after_a_long_rest_is_stored_once(plug, tmp_path):
    loop = np.random.default_rng(1).normal(size=(2000, 80))
    rows = np.vstack([np.tile(loop[:1], (1700, 1)), loop, loop])
    rows[:, 0] = np.arange(len(rows))
    np.savetxt(tmp_path / "a.csv", rows, "%.5f", ",")
    plug("convert", "a.csv", "--exact", "-o", "a.plm")
    peer = len(lzma.compress((tmp_path / "a.csv").read_bytes()))

    assert (tmp_path / "a.plm").stat().st_size < 1.05 * peer


def test_a_tsv_comes_back_only_as_tsv(plug, source, tmp_path):
    text = (source / "t1.csv").read_text().replace(",", "\t")
    (tmp_path / "a.tsv").write_text(text)
    plug("convert", "a.tsv", "--exact", "-o", "x.plm")
    plug("convert", "x.plm", "-o", "b.tsv", "-o", "b.csv")

    assert (tmp_path / "b.tsv").read_text() == text
    assert np.allclose(*(read_table(p)["JawOpen"] for p in (tmp_path / "b.csv", source / "t1.csv")))


def test_a_recording_comes_back_unless_a_layout_is_asked_for(plug, tmp_path):
    records = plume.content(ROOT / "tests/golden/files/scene-native.plm")
    (tmp_path / "a.plm").write_bytes(lz4.frame.compress(records))
    plug("convert", "a.plm", "--exact", "-o", "x.plm")
    plug("convert", "x.plm", "-o", "plain.plm")
    plug("convert", "x.plm", "--layout", "plume", "-o", "b.plm", "--layout", "plug", "-o", "c.plm")

    assert plume.content(tmp_path / "plain.plm") == plume.content(tmp_path / "b.plm") == records
    assert b"plug.Stream" in plume.content(tmp_path / "c.plm")
    plug("convert", "x.plm", "--out-dir", "takes")
    plug("convert", "x.plm", "--out-dir", "recordings", "--layout", "plume")
    assert b"plug.Stream" in plume.content(tmp_path / "takes/x.plm")
    assert plume.content(tmp_path / "recordings/x.plm") == records


@pytest.mark.parametrize("option", ["--copy", "--exact"])
def test_a_copy_stays_exact_and_is_mended(plug, source, tmp_path, option):
    plug("convert", "in/t1.bvh", "--exact", "-o", "x.plm")
    whole = (tmp_path / "x.plm").read_bytes()
    (tmp_path / "cut.plm").write_bytes(whole[:-3])
    plug("convert", "cut.plm", option, "-o", "y.plm")

    assert (tmp_path / "y.plm").read_bytes() == whole


def test_what_is_left_of_a_damaged_file_is_not_called_the_original(plug, tmp_path):
    write_voice(tmp_path / "a.wav", seconds=32, rate=48000)
    plug("convert", "a.wav", "--exact", "-o", "x.plm")
    os.truncate(tmp_path / "x.plm", (tmp_path / "x.plm").stat().st_size * 3 // 4)
    result = plug("convert", "x.plm", "-o", "back.wav")

    assert "will not be the original" in result.stderr and "original" not in result.stdout
    assert "is lost" in plug("convert", "x.plm", "-o", "-", status=1).stderr


def test_damage_to_a_stored_take_costs_a_small_part_of_it(plug, tmp_path):
    noise = np.random.default_rng(1).integers(-(2**15), 2**15, 60 * 48000, dtype="<i2")
    with wave.open(str(tmp_path / "a.wav"), "wb") as sound:
        sound.setparams((1, 2, 48000, 0, "NONE", ""))
        sound.writeframes(noise.tobytes())
    plug("convert", "a.wav", "-o", "a.plm")
    plug("convert", "a.plm", "--exact", "-o", "a.plm.plm")
    stored = bytearray((tmp_path / "a.plm.plm").read_bytes())
    stored[len(stored) // 2] ^= 1
    (tmp_path / "a.plm.plm").write_bytes(stored)
    plug("convert", "a.plm.plm", "-o", "b.wav")

    with wave.open(str(tmp_path / "b.wav")) as sound:
        left = np.frombuffer(sound.readframes(len(noise)), "<i2")
    assert 0.75 < np.mean(left == noise) < 1


def test_the_buffer_of_a_gltf_is_named(plug, corpus):
    result = plug("convert", corpus / "clips/Fox.gltf", "--exact", "-o", "x.plm")

    assert "Fox.bin" in result.stderr and "is not stored" in result.stderr


def test_a_full_disk_leaves_no_wrong_file(plug, source, tmp_path):
    def limit():
        resource.setrlimit(resource.RLIMIT_FSIZE, (3000, 3000))

    (source / "photo.jpg").write_bytes(bytes(range(256)) * 20)
    env = dict(os.environ, GST_REGISTRY_UPDATE="no")
    result = plug(*PACK, status=1, preexec_fn=limit, env=env)

    assert result.stderr.count("File too large") == 2
    assert names_in(tmp_path / "out") == ["notes.txt", "t1.bvh.plm", "t1.csv.plm"]


def add_oddities(source):
    """Returns the names of the files that are stored, and not copied."""
    odd = os.fsdecode(b"caf\xe9.bvh")
    (source / "empty/inner").mkdir(parents=True)
    (source / ".hidden").mkdir()
    for name in (odd, ".hidden/.b.bvh", "clash.bvh", "n" * 251 + ".bvh", "m" * 247 + ".bvh"):
        shutil.copy(source / "t1.bvh", source / name)
    (source / "clash.bvh.plm").symlink_to("nowhere")
    (source / "loop").symlink_to(".")
    (source / "t1.bvh.plm").write_text("another program's")
    (source / ".notes.txt.part").write_text("half")
    (source / "nothing.csv").touch()
    with open(source / "sparse.img", "wb") as file:
        file.truncate(3 << 20)
    os.utime(source / "t1.csv", ns=(0, -1_234_567_891))
    os.utime(source / "notes.txt", ns=(0, 1_000_000_000_123_456_789))
    os.utime(source / "loop", (5, 5), follow_symlinks=False)
    os.utime(source / "empty", (7, 7))
    (source / "t1.wav").chmod(0o440)
    (source / ".hidden").chmod(0o2750)
    return ["t1.bvh", "t1.csv", "t1.wav", "t1.bvh.plm", odd, ".hidden/.b.bvh", "m" * 247 + ".bvh"]


def test_an_archive_has_everything(plug, source, tmp_path):
    takes = add_oddities(source)
    result = plug(*PACK, errors="replace")

    assert result.stdout.splitlines()[-1].startswith("7 stored, 8 copied, 0 skipped, 0 failed")
    assert len(result.stdout.splitlines()) == 16
    check_mirror(source, tmp_path / "out", takes)
    blocks = [(top / "sparse.img").stat().st_blocks for top in (source, tmp_path / "out")]
    assert blocks[1] <= blocks[0]
    assert stored_bytes(plug, "out/t1.bvh.plm.plm") == b"another program's"
    assert "15 skipped" in plug(*PACK, errors="replace").stdout


def test_what_cannot_be_kept_is_an_error(as_user, source, tmp_path):
    os.mkfifo(source / "pipe")
    (source / "secret.bvh").touch(0)
    (source / "locked").mkdir(0)
    (source / "a.plm").touch()
    (source / "a.plm.plm").mkdir()
    os.link(source / "notes.txt", source / "same.txt")
    result = as_user(*PACK, status=1)
    (source / "locked").chmod(0o700)

    for name in ("pipe", "secret.bvh", "locked", "a.plm"):
        assert f"plug: in/{name}: " in result.stderr
    assert "hard links" in result.stderr
    assert "3 stored, 2 copied, 0 skipped, 4 failed" in result.stdout


def test_resuming_once_a_folder_can_be_read(as_user, source, tmp_path):
    (source / "day").mkdir()
    (source / "day" / "a.txt").write_text("a")
    (source / "day").chmod(0o644)
    as_user(*PACK, status=1)
    (source / "day").chmod(0o755)
    as_user(*PACK)

    check_mirror(source, tmp_path / "out", ["t1.bvh", "t1.csv", "t1.wav"])


def test_the_partial_file_of_a_source_that_has_gone_is_removed(plug, source, tmp_path):
    (source / f".plug-{'a' * 16}.part").write_text("the user's own")
    plug(*PACK)
    (tmp_path / "out" / f".plug-{'b' * 16}.part").write_text("half a file")

    assert "0 stored, 0 copied" in plug(*PACK).stdout
    check_mirror(source, tmp_path / "out", ["t1.bvh", "t1.csv", "t1.wav"])


def test_short_pieces_do_not_share_their_fate(plug, tmp_path):
    noise = np.random.default_rng(1).integers(0, 4, (50_000, 1)) / 10
    rows = np.hstack([np.arange(50_000)[:, None] / 100, noise, np.ones((50_000, 10))])
    heading = ",".join(["time", *"abcdefghijk"])
    np.savetxt(tmp_path / "a.csv", rows, "%.4f", ",", header=heading, comments="")
    plug("convert", "a.csv", "--exact", "-o", "a.plm")
    stored = bytearray((tmp_path / "a.plm").read_bytes())
    stored[len(stored) // 2] ^= 1
    (tmp_path / "a.plm").write_bytes(stored)
    plug("convert", "a.plm", "-o", "b.csv")
    left = [line for line in (tmp_path / "b.csv").read_text().splitlines() if line.endswith("1")]

    assert len(stored) < 60_000
    assert 25_000 < len(left) < 50_000


def test_resuming_goes_by_content(plug, source, tmp_path):
    plug(*PACK)
    os.utime(source / "t1.bvh", (9, 9))
    (source / "notes.txt").chmod(0o600)
    os.utime(tmp_path / "out/t1.wav.plm", (1, 1))

    assert "1 stored, 0 copied, 3 skipped" in plug(*PACK).stdout
    check_mirror(source, tmp_path / "out", ["t1.bvh", "t1.csv", "t1.wav"])
    assert "t1.bvh.plm exists" in plug(*PACK, "--unit", 0.5, status=1).stderr

    before = survey(tmp_path / "out")
    for name, old, new in (("t1.bvh", b"Hips", b"Hops"), ("notes.txt", b"Tues", b"Mon ")):
        status = (source / name).stat()
        (source / name).write_bytes((source / name).read_bytes().replace(old, new))
        os.utime(source / name, ns=(0, status.st_mtime_ns))
    (source / "t1.csv").write_text("no longer a table\n")

    assert plug(*PACK, status=1).stderr.count("--force replaces it") == 3
    assert survey(tmp_path / "out") == before
    plug(*PACK, "--force")
    check_mirror(source, tmp_path / "out", ["t1.bvh", "t1.wav"])
    assert b"Hops" in stored_bytes(plug, "out/t1.bvh.plm")


def test_partial_files_do_no_harm(plug, source, tmp_path):
    name = ".plug-%s.part" % hashlib.sha256(b"notes.txt").hexdigest()[:16]
    (tmp_path / "out").mkdir()
    for _ in ("before the file is there", "and after"):
        (tmp_path / "out" / name).write_text("left by a killed run" * 9)
        plug(*PACK)
        assert not (tmp_path / "out" / name).exists()

    (source / name).write_text("the source has one too")
    plug(*PACK, "--force", "--jobs", 1)
    check_mirror(source, tmp_path / "out", ["t1.bvh", "t1.csv", "t1.wav"])


def test_links_in_the_archive_are_not_followed(plug, source, tmp_path):
    (source / "sub").mkdir()
    (source / "sub/a.txt").write_text("a")
    (tmp_path / "other").mkdir()
    (tmp_path / "other/keep").write_text("kept")
    (tmp_path / "out").mkdir()
    (tmp_path / "out/sub").symlink_to("../other")
    for name in ("notes.txt", "t1.bvh.plm"):
        (tmp_path / "out" / name).symlink_to("../other/keep")
    before = survey(tmp_path / "other")

    assert "4 failed" in plug(*PACK, status=1).stdout
    plug(*PACK, "--force")
    assert survey(tmp_path / "other") == before
    check_mirror(source, tmp_path / "out", ["t1.bvh", "t1.csv", "t1.wav"])


def test_shards_share_read_only_folders(as_user, source, tmp_path):
    folders = [source / "a/b", source / "a", source]
    folders[0].mkdir(parents=True)
    for i in range(30):
        (folders[i % 3] / f"{i}.txt").write_text(str(i))
    for folder in folders:
        folder.chmod(0o555)
    as_user(*PACK, "--shard", "0/4")
    shards = [
        subprocess.Popen([*AS_USER, "plug", *PACK, "--shard", f"{i}/4"], cwd=tmp_path)
        for i in (1, 2, 3)
    ]

    assert [shard.wait(120) for shard in shards] == [0, 0, 0]
    check_mirror(source, tmp_path / "out", ["t1.bvh", "t1.csv", "t1.wav"])
    assert "34 skipped" in as_user(*PACK).stdout
    as_user(*PACK, "--force")
    assert stat.S_IMODE((tmp_path / "out/a/b").stat().st_mode) == 0o555


@pytest.mark.parametrize(
    "words",
    [
        "convert in gone --out-dir out --exact",
        "convert in gone --out-dir out",
        "restore in gone --out-dir out",
        "verify in gone",
        "verify in --against gone",
    ],
)
def test_every_shard_fails_if_an_input_is_missing(plug, source, words):
    for shard in range(3):
        result = plug(*words.split(), "--shard", f"{shard}/3", status=1)
        assert "gone: No such file" in result.stderr


@pytest.mark.parametrize("words", [PACK, ("restore", "in", "--out-dir", "out/")])
def test_a_folder_with_other_uses_keeps_its_mode(as_user, source, tmp_path, words):
    out = tmp_path / "out"
    os.utime(source, (5, 5))
    source.chmod(0o577)
    as_user(*words)
    assert (stat.S_IMODE(out.stat().st_mode), out.stat().st_mtime) == (0o577, 5)

    for mode, other, status in (0o700, None, 0), (0o777, "mine", 0), (0o555, None, 1):
        out.rename(tmp_path / f"before-{mode:o}")
        out.mkdir()
        if other:
            (out / other).touch()
        out.chmod(mode)
        as_user(*words, status=status)
        assert stat.S_IMODE(out.stat().st_mode) == mode and out.stat().st_mtime != 5


def test_read_only_folders_come_back_and_what_is_unreadable_is_a_fault(as_user, source, tmp_path):
    (source / "a").mkdir()
    shutil.copy(source / "t1.bvh", source / "a")
    for path in (source / "a/t1.bvh", source / "a", source):
        path.chmod(0o500)
    as_user(*PACK)
    assert "It is safe" in as_user("verify", "out", "--against", "in").stdout
    for options in (["--shard", "0/2"], ["--shard", "1/2"], ["--force"]):
        as_user("restore", "out", "--out-dir", "back", *options)
    assert survey(tmp_path / "back") == survey(source)

    for name in ("in/a", "in/notes.txt", "in/t1.csv", "out/a", "out/notes.txt", "out/t1.csv.plm"):
        mode = (tmp_path / name).stat().st_mode
        (tmp_path / name).chmod(0)
        results = [as_user("verify", "out", "--against", "in", status=1)]
        if name.startswith("out"):
            results.append(as_user("restore", "out", "--out-dir", "back", status=1))
        (tmp_path / name).chmod(mode)
        assert all("Permission denied" in result.stderr for result in results), name


def test_the_source_is_safe_from_its_archive(plug, source, tmp_path):
    assert "of its own" in plug("convert", "in", "--out-dir=in/.", "--exact", status=2).stderr
    for _ in range(2):
        plug("convert", "in", "--out-dir", "in/small", "--exact")
    assert names_in(source / "small") == ["notes.txt", "t1.bvh.plm", "t1.csv.plm", "t1.wav.plm"]

    (source / "in").mkdir()
    (source / "in/notes.txt").write_text("would land on the other notes")
    before = survey(source)
    result = plug("convert", "in", "--out-dir", ".", "--exact", "--force", status=1)
    assert "is an input" in result.stderr and survey(source) == before


def test_inputs_that_clash_are_errors(plug, source, tmp_path):
    (tmp_path / "more").mkdir()
    for name in ("notes.txt", "other.txt"):
        (tmp_path / "more" / name).write_text(name)
    result = plug(*PACK, "more", "in/t1.bvh", status=1)

    assert result.stderr.count("would have the same name") == 2
    assert names_in(tmp_path / "out") == ["other.txt", "t1.bvh.plm", "t1.csv.plm", "t1.wav.plm"]


def test_an_exact_archive_converts_as_its_source_does(plug, source, tmp_path):
    plug(*PACK)
    for folder in ("in", "out"):
        plug("convert", folder, "--out-dir", f"{folder}-takes")
        assert names_in(tmp_path / f"{folder}-takes") == ["t1.plm"]
    direct, stored = (streams(plug, f"{folder}-takes/t1.plm") for folder in ("in", "out"))
    assert len(direct) == 3 and direct == stored

    for to in ("bvh", "wav"):
        assert "original bytes" in plug("convert", "out", "--out-dir", "back", "--to", to).stdout
        assert (tmp_path / f"back/t1.{to}").read_bytes() == (source / f"t1.{to}").read_bytes()
    assert "1 skipped" in plug("convert", "out", "--out-dir", "back", "--to", "bvh").stdout
    plug("convert", "out", "--out-dir", "copy", "--copy")
    for name in ("t1.bvh.plm", "t1.csv.plm", "t1.wav.plm"):
        assert (tmp_path / "copy" / name).read_bytes() == (tmp_path / "out" / name).read_bytes()


def round_trip(plug, source, **options):
    plug("convert", source, "--out-dir", "small", "--exact", **options)
    plug("verify", "small", "--against", source, **options)
    plug("restore", "small", "--out-dir", "back", **options)


def test_an_odd_folder_comes_back(plug, source, tmp_path):
    add_oddities(source)
    round_trip(plug, "in", errors="replace")

    assert survey(tmp_path / "back") == survey(source)


def spoil(chance, text):
    """Changes the spacing, line ends and spellings of numbers, and adds stray bytes."""
    spellings = (b"%s0", b"+%s", b"0%s", b"%se0", b"%sE+00", b"%s.", b"-0", b"NaN")
    changes = [
        (rb"[ ,]", lambda old: chance.choice((b"%s ", b"\t%s", b" %s  ")) % old),
        (rb"\n", lambda old: chance.choice((b"\r\n", b"\r", b"\n\n", b" \n", b""))),
        (rb"\d+\.\d+", lambda old: chance.choice(spellings).replace(b"%s", old)),
        (rb".", lambda old: old + chance.randbytes(1)),
    ]
    for pattern, change in chance.sample(changes, chance.randint(1, 4)):
        rate = 0.0005 if pattern == b"." else chance.choice((0.01, 0.2, 1))
        text = re.sub(pattern, lambda x: change(x[0]) if chance.random() < rate else x[0], text)
    return text


def test_text_that_is_changed_at_random_comes_back(plug, source, tmp_path):
    chance = random.Random(1)
    for number in range(60):
        model = source / ("t1.bvh", "t1.csv")[number % 2]
        (source / f"{number}{model.suffix}").write_bytes(spoil(chance, model.read_bytes()))
    round_trip(plug, "in", errors="replace")

    assert survey(tmp_path / "back") == survey(source)
    assert len(list((tmp_path / "small").glob("*.plm"))) > 40


def test_real_files_come_back(plug, run, corpus, tmp_path):
    def list_large(folder, names):
        return [name for name in names if os.path.getsize(f"{folder}/{name}") > 100_000]

    for folder in (corpus, corpus.parent / "cases"):
        shutil.copytree(folder, tmp_path / "in" / folder.name, ignore=list_large)
    round_trip(plug, "in")
    recordings = [path.relative_to(tmp_path / "in") for path in (tmp_path / "in").rglob("*.plm")]

    run("diff", "-r", "--exclude=*.plm", "in", "back")
    assert recordings
    for path in recordings:
        assert plume.content(tmp_path / "back" / path) == plume.content(tmp_path / "in" / path)
