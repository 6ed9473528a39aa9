"""Every option takes effect or is an error, for every kind of input and output."""

import json
import re
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest
from conftest import ROOT
from takes import write_body, write_face, write_voice

# What to try for each option of --help, with "" for a flag. None is for those that name the output.
VALUES = {
    "--help": None,
    "--output": None,
    "--out-dir": None,
    "--json": None,
    "--stream": "face",
    "--to": "curves",
    "--force": "",
    "--select": "Jaw*",
    "--choose": "brows=fine",
    "--character": "me.vrm",
    "--bone-map": "map.json",
    "--feet": "free",
    "--head": "body",
    "--rate": "7",
    "--start": "0.1",
    "--end": "0.1",
    "--offset": "-0.1",
    "--align": "start",
    "--world": "",
    "--space": "unity",
    "--layout": "plume",
    "--copy": "",
    "--exact": "",
    "--jobs": "1",
    "--shard": "1/2",
    "--tolerance": "0.1",
    "--distance-tolerance": "0.01",
    "--lossless": "",
    "--effort": "fast",
    "--audio-codec": "opus",
    "--unit": "0.0254",
    "--up": "z",
    "--positions": "relative",
    "--input-rate": "7",
    "--time-column": "EyeBlinkLeft",
    "--timecode-base": "100",
    "--timecode-rate": "120000/1001",
    "--time-unit": "ms",
    "--time-origin": "-0.1",
    "--split-by": "EyeBlinkLeft",
    "--skip-columns": "EyeBlinkLeft",
    "--decimal-mark": "comma",
    "--weights": "percent",
    "--swap-left-right": "",
    "--encoding": "koi8-r",
}

CONVERSIONS = [
    "body.bvh -o a.plm",
    "body.bvh -o a.bvh",
    "body.bvh -o a.csv",
    "face.csv -o a.csv",
    "face.csv -o a.glb",
    "phone.csv -o a.plm",
    "brows.json -o a.json",
    "voice.wav -o a.plm",
    "phone.csv later.csv -o a.plm",
    "voice.wav -o a.opus",
    "take.plm -o a.plm",
    "take.plm -o a.bvh",
    "take.plm -o a.wav",
    "folder --out-dir a",
    "body.bvh --exact -o a.plm",
]
INPUTS = ["body.bvh", "face.csv", "phone.csv", "later.csv", "brows.json", "voice.wav", "take.plm"]
NAMED_BY_OPTIONS = ["me.vrm", "map.json"]

# Where an option may change nothing, since it states what is so already: patterns of commands.
ALREADY_SO = {
    "--force": "",  # there is nothing to replace
    "--jobs": "",  # results never depend on it
    "--lossless": r"a\.(bvh|csv|json|wav)|(voice\.wav|take\.plm) -o a\.plm",
    "--effort": r"phone\.csv",  # its weights are straight lines, which leave nothing to search
    "--audio-codec": r"a\.opus",
    "--stream": r"face\.csv",
    "--copy": r"take\.plm",
    "--exact": "--exact",
    "--unit": r"body\.bvh -o a\.bvh",  # it is read and written alike
    "--up": r"body\.bvh -o a\.bvh",
    "--weights": r"face\.csv -o a\.csv",  # plain CSV has the table's own numbers
    "--encoding": r"\.(bvh|csv|json)( |$)|folder",  # ASCII reads the same in both
}

# These may also fail because the output cannot hold what they picked.
PICKERS = ["--select", "--stream", "--choose", "--to", "--split-by"]
# The figure in body.bvh has no limbs. test_convert_character.py has a humanoid.
REFUSALS = {"--character": "is not a humanoid|a performer has one face"}


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    top = tmp_path_factory.mktemp("inputs")
    (top / "folder").mkdir()
    for place in (top, top / "folder"):
        write_body(place / "body.bvh", seconds=0.4)
        write_voice(place / "voice.wav", seconds=0.4)
    write_face(top / "face.csv", seconds=0.4)
    rows = [f"10:00:00:{i:02}.000,3,{i / 30},{i / 40},{i / 50}" for i in range(20)]
    heading = "Timecode,BlendShapeCount,JawLeft,JawRight,EyeBlinkLeft"
    (top / "phone.csv").write_text("\n".join([heading, *rows]))
    (top / "later.csv").write_text("\n".join([heading, *rows[5:]]))
    header = {"groups": {"brows": {"coarse": ["both"], "fine": ["inner"]}}}
    frames = {str(i): {"both": i / 20, "JawOpen": i / 30} for i in range(20)}
    (top / "brows.json").write_text(json.dumps({"header": header, "frames": frames}))
    (top / "map.json").write_text('{"neck": ""}')
    maker = ROOT / "pipelines/make-character.py"
    subprocess.run([sys.executable, maker, top / "me.vrm"], check=True)
    assert call("convert body.bvh face.csv voice.wav -o take.plm".split(), top).returncode == 0
    return top


def call(words, cwd):
    return subprocess.run(["plug", *words], cwd=cwd, capture_output=True, text=True, timeout=120)


def content(path):
    if path.is_dir():
        return {child.name: content(child) for child in path.iterdir()}
    if path.suffix != ".plm":
        # Ogg has a random serial number, and the checksums that follow from it.
        return re.sub(rb"(?s)(OggS.{10}).{12}", rb"\1", path.read_bytes())
    # A .plm records the options, whether or not they did anything.
    return {**json.loads(call(["info", "--json", path], None).stdout), "options": 0, "bytes": 0}


def outcome(line, folder, work):
    """Runs a command in a folder of its own. Returns its error, and what it has made."""
    work.mkdir()
    files = [*INPUTS, *NAMED_BY_OPTIONS, "folder"]
    words = [str(folder / word) if word in files else word for word in line.split()]
    result = call(words, work)
    if result.returncode != 0:
        assert result.returncode in (1, 2), (line, result.stderr)
        assert not [*work.glob("a.*"), *work.rglob(".*")], line
        return result.stderr, None
    return None, content(work) if words[0] == "convert" else result.stdout


@pytest.mark.parametrize(
    "line",
    [f"convert {conversion}" for conversion in CONVERSIONS]
    + [f"info --json {name}" for name in INPUTS]
    + [f"compare --json {name} take.plm" for name in ("body.bvh", "face.csv", "voice.wav")],
)
def test_every_option_takes_effect_or_is_an_error(folder, tmp_path, line):
    usage = call([line.split()[0], "--help"], None).stdout
    listed = re.findall(r"(?m)^  (?:-\w, )?(--[a-z-]+)", usage)
    options = [option for option in listed if VALUES[option] is not None]
    error, plain = outcome(line, folder, tmp_path / "plain")
    assert error is None and len(options) > 5

    def find_fault(option):
        error, made = outcome(f"{line} {option} {VALUES[option]}", folder, tmp_path / option)
        if error is not None:
            is_explained = option in error or re.search(REFUSALS.get(option, option), error)
            return None if option in PICKERS or is_explained else error
        is_already_so = option in ALREADY_SO and re.search(ALREADY_SO[option], line)
        return "ignored" if made == plain and not is_already_so else None

    with ThreadPoolExecutor(2) as pool:
        found = dict(zip(options, pool.map(find_fault, options)))

    assert not {option: error for option, error in found.items() if error}


def test_an_edit_of_frames_is_refused_for_audio_in_plain_words(plug, tmp_path):
    write_voice(tmp_path / "voice.wav")
    message = plug("convert", "voice.wav", "--rate", 24, "-o", "a.plm", status=2).stderr

    assert "it is for animation" in message
