"""The command reads files other than .plm from the source that it has opened."""

import numpy as np
from test_record import Terminal
from trackers import LOOPBACK, bound_socket, parse_livelink


def test_play_seeks_in_a_table(tmp_path):
    rows = [f"{i / 2},{i / 2000}" for i in range(1200)]
    (tmp_path / "face.csv").write_text("\n".join(["time,EyeBlinkLeft", *rows]))
    with bound_socket() as udp:
        address = f"livelink://{LOOPBACK}:{udp.getsockname()[1]}"
        with Terminal(["plug", "play", "face.csv", "--send", address], tmp_path) as terminal:
            terminal.wait_for(rb"space pauses")
            udp.recv(2000)
            terminal.type(b"\x1b[C")
            times = [0]
            while times[-1] < 5:
                times.append(1000 * parse_livelink(udp.recv(2000))[1][0])
            assert max(np.diff(times)) > 3
            terminal.type(b"q")
            assert terminal.process.wait() == 0


def test_files_of_one_name_get_two_names_in_an_export(plug, tmp_path):
    for folder in "xy":
        (tmp_path / folder).mkdir()
        (tmp_path / folder / "face.csv").write_text("time,jaw\n0,0\n1,1\n")
    plug("convert", "x/face.csv", "y/face.csv", "-o", "both.glb")
    assert b'"face#2"' in (tmp_path / "both.glb").read_bytes()


def test_streams_too_long_for_memory_keep_their_values(plug, tmp_path):
    """Each subject has 9 MB of frames, so both wait in temporary files."""
    values = np.random.default_rng(1).integers(0, 10, (2, 4500, 500))
    lines = [",".join(["time", "subject", *(f"c{i}" for i in range(500))])]
    for row in range(4500):
        for subject, name in enumerate("ab"):
            lines.append(f"{row / 100},{name}," + ",".join(map(str, values[subject, row].tolist())))
    (tmp_path / "two.csv").write_text("\n".join(lines))
    plug("convert", "two.csv", "--split-by", "subject", "--lossless", "-o", "two.plm")
    for subject, name in enumerate("ab"):
        plug("convert", "two.plm", "--stream", f"two.{name}", "-o", f"{name}.csv")
        found = np.loadtxt(tmp_path / f"{name}.csv", delimiter=",", skiprows=1)
        assert np.array_equal(found[:, 1:], values[subject])
