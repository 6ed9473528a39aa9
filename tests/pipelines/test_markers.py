"""Marker tables from Vicon, Motive and TRC writers."""

import csv

import numpy as np
import pytest
from takes import read_table, streams

VICON = """Trajectories
50
,,Ann:Knee,,,Ann:Hip,,
Frame,Sub Frame,X,Y,Z,X,Y,Z
,,mm,mm,mm,mm,mm,mm
11,0,100,200,500,110,210,900
12,0,,,,111,211,901
15,0,104,204,504,114,214,904
"""
DEVICES = """Devices
100
,,Mat - Force,,EMG
Frame,Sub Frame,Fx,Fz,1
,,N,N,V
11,0,1.5,700,0.00002
11,1,2.5,710,0.00004
12,0,3.5,720,-0.00001
"""
EVENTS = "Events\n50\nSubject,Context,Name,Time (s)\nAnn,Left,Foot Strike,0.22\n"
TRC = """PathFileType|4|(X/Y/Z)|a.trc
DataRate|CameraRate|NumFrames|NumMarkers|Units
60|60|3|2|cm
Frame#|Time|Knee|||Hip||
||X1|Y1|Z1|X2|Y2|Z2

1|0.000|5|50|1|6|90|2
2|0.017|5|51|1|6|91|2
3|0.033|5|52|1|6|92|2
"""


def motive(rotation="Quaternion", axes="X,Y,Z,W", values="0,0.6,0,0.8"):
    n = len(axes.split(",")) + 3
    return (
        f"Format Version,1.23,Export Frame Rate,120.000000,Rotation Type,{rotation},"
        "Length Units,Millimeters,Coordinate Space,Global\n\n"
        f",Type{',Rigid Body' * 2 * n}\n,Name{',Bat' * n}{',Ball' * n}\n,ID{',1' * n}{',2' * n}\n"
        f",{(',Rotation' * (n - 3) + ',Position' * 3) * 2}\n"
        f"Frame,Time (Seconds){f',{axes},X,Y,Z' * 2}\n"
        f"0,0.000000,{values},10,1200,30,{values},40,500,60\n"
        f"1,0.008333,{values},11,1201,31{',' * n}\n"
    )


@pytest.fixture
def read(plug, tmp_path):
    """Gives the columns of a file's export as plain CSV, and what was printed."""

    def read_text(text, *options, name="in.csv"):
        (tmp_path / name).write_bytes(text.encode())
        printed = plug("convert", name, *options, "--force", "-o", "out.csv").stderr
        return read_table(tmp_path / "out.csv"), printed

    return read_text


def position(table, node):
    return np.array([table[f"{node}.t{axis}"] for axis in "xyz"]).T


def test_vicon_markers_are_nodes_in_metres_with_y_up(read):
    table, printed = read(VICON)
    is_measured = ~np.isnan(table["Ann:Hip.tx"])

    assert "Z is taken to be up" in printed and "--up" in printed
    assert table["time"][is_measured] == pytest.approx([0, 0.02, 0.08])
    assert position(table, "Ann:Hip")[-1] == pytest.approx([0.114, 0.904, -0.214])
    assert list(table["Ann:Knee.active"][is_measured]) == [1, 0, 1]
    assert position(read(VICON, "--up", "y")[0], "Ann:Hip")[0] == pytest.approx([0.11, 0.21, 0.9])


def test_missing_frames_are_not_interpolated(read):
    table, _ = read(VICON, "--rate", 100)
    measured = table["time"][~np.isnan(table["Ann:Hip.tx"])]

    assert measured == pytest.approx([0, 0.01, 0.02, 0.03, 0.08, 0.09])


def test_each_vicon_section_is_a_stream(plug, tmp_path):
    (tmp_path / "in.csv").write_text(f"{EVENTS}\n{DEVICES}\n{VICON}")
    printed = plug("convert", "in.csv", "-o", "a.plm").stderr
    plug("convert", "a.plm", "--stream", "Devices", "-o", "out.csv")
    table = read_table(tmp_path / "out.csv")

    assert '"Events"' in printed and "left out" not in printed
    assert streams(plug, "a.plm")["Devices"]["metadata"]["vicon.notes"] == EVENTS
    assert list(streams(plug, "a.plm")) == list(streams(plug, "in.csv"))
    assert {s["name"]: s["frames"] for s in streams(plug, "a.plm").values()} == {
        "Devices": 3,
        "Trajectories": 3,
    }
    assert table["time"] == pytest.approx([0, 0.01, 0.02])
    assert streams(plug, "a.plm")["Trajectories"]["metadata"]["time-origin"] == "0.2"
    assert table["Mat - Force.Fz"] == pytest.approx([700, 710, 720], abs=0.001)
    assert table["EMG.1"] == pytest.approx([2e-5, 4e-5, -1e-5], abs=5e-8)


def test_sections_leave_the_element_by_pads_of_their_own(launch, tmp_path):
    (tmp_path / "in.csv").write_text(f"{DEVICES}\n{VICON}")
    launch(
        "filesrc location=in.csv ! plugmarkersdec name=d "
        "d.src ! queue ! plugcsvenc ! filesink location=a.csv "
        "d.src_1 ! queue ! plugcsvenc ! filesink location=b.csv"
    )

    assert "EMG.1" in read_table(tmp_path / "a.csv")
    assert "Ann:Hip.tx" in read_table(tmp_path / "b.csv")


def test_the_plain_reader_names_the_right_element(launch, tmp_path):
    (tmp_path / "in.csv").write_text(VICON)
    result = launch("filesrc location=in.csv ! plugcsvdec ! fakesink", status=None)

    assert result.returncode != 0 and "plugmarkersdec" in result.stderr


@pytest.mark.parametrize(
    "rotation, axes, values, quaternion",
    [
        ("Quaternion", "X,Y,Z,W", "0,0.6,0,0.8", [0, 0.6, 0, 0.8]),
        ("XYZ", "X,Y,Z", "90,90,0", [0.5, 0.5, 0.5, 0.5]),
        ("YXZ", "Y,X,Z", "90,90,0", [0.5, 0.5, -0.5, 0.5]),
    ],
)
def test_motive_bodies(read, rotation, axes, values, quaternion):
    table, _ = read(motive(rotation, axes, values))

    assert table["time"] == pytest.approx([0, 1 / 120])
    assert position(table, "Bat")[1] == pytest.approx([0.011, 1.201, 0.031])
    assert [table[f"Ball.r{axis}"][0] for axis in "xyzw"] == pytest.approx(quaternion, abs=1e-6)
    assert list(table["Ball.active"]) == [1, 0]


@pytest.mark.parametrize("delimiter", "\t,; ")
@pytest.mark.parametrize("name", ["in.trc", "in.txt"])
def test_trc_with_any_delimiter(read, delimiter, name):
    table, _ = read(TRC.replace("|", delimiter).replace("\n", "\r\n"), name=name)

    assert table["time"] == pytest.approx([0, 1 / 60, 2 / 60])
    assert position(table, "Hip")[2] == pytest.approx([0.06, 0.92, 0.02])


def test_a_hidden_marker_does_not_shift_the_next(read):
    table, _ = read(TRC.replace("5|51|1", "||").replace("|", "\t"))

    assert list(table["Knee.active"]) == [1, 0, 1]
    assert position(table, "Hip")[1] == pytest.approx([0.06, 0.91, 0.02])


def test_a_cut_row_is_left_out(read):
    table, printed = read(TRC.replace("|", "\t")[:-6])

    assert len(table["time"]) == 2 and "line 9 is cut short" in printed


@pytest.mark.parametrize(
    "old, new, words",
    [
        ("|cm", "|furlong", 'line 3: "furlong" is not a unit'),
        ("5|51", "5|oops", 'line 8: "oops" in column 4'),
        ("91|2", "91|2|7", "line 8: \"7\" in column 9 is under no heading"),
        ("3|0.033", "1|0.000", "line 9: the row is not later"),
    ],
)
def test_faults_name_their_place(plug, tmp_path, old, new, words):
    (tmp_path / "in.trc").write_text(TRC.replace(old, new).replace("|", "\t"))

    assert words in plug("convert", "in.trc", "-o", "a.plm", status=1).stderr


@pytest.mark.parametrize(
    "name, delimiter, names_row, first_row, metres, is_z_up",
    [
        ("vicon_markers.csv", ",", 2, 5, 0.001, True),
        ("pose2sim.trc", "\t", 3, 5, 1, False),
        ("pyomeca_markers.trc", ",", 3, 6, 0.001, True),
    ],
)
def test_real_markers_keep_the_bound(
    plug, tmp_path, corpus, name, delimiter, names_row, first_row, metres, is_z_up
):
    with open(corpus / "tables" / name, newline="", encoding="utf-8-sig") as file:
        rows = list(csv.reader(file, delimiter=delimiter))
    markers = [cell for cell in rows[names_row][2:] if cell]
    cells = [row[2:][: 3 * len(markers)] for row in rows[first_row:] if any(row)]
    source = np.array([[float(cell or "nan") for cell in row] for row in cells]) * metres
    source = source.reshape(len(cells), -1, 3)
    source = source[..., [0, 2, 1]] * [1, 1, -1] if is_z_up else source
    plug("convert", corpus / "tables" / name, "-o", "a.plm")
    plug("convert", "a.plm", "-o", "out.csv")
    table = read_table(tmp_path / "out.csv")

    for i, marker in enumerate(markers):
        is_seen = ~np.isnan(source[:, i, 0])
        assert np.all(table.get(f"{marker}.active", 1) == is_seen)
        assert np.linalg.norm(position(table, marker) - source[:, i], axis=1)[is_seen].max() <= 1e-4


def test_a_real_rigid_body(plug, tmp_path, corpus):
    path = corpus / "tables" / "motive_rigid_body.csv"
    source = np.genfromtxt(path, delimiter=",", skip_header=7, usecols=range(9))
    plug("convert", path, "-o", "a.plm")
    plug("convert", "a.plm", "-o", "out.csv")
    table = read_table(tmp_path / "out.csv")

    assert table["time"] == pytest.approx(source[:, 1], abs=1e-5)
    assert np.linalg.norm(position(table, "Rigid Body 1") - source[:, 6:9], axis=1).max() <= 1e-4
