"""The network recipes. Broadcast and multicast stay inside namespaces that the tests create."""

import itertools
import os
import shutil
import signal
import struct
import subprocess
import sys

import pytest
import takes
from network import RECIPES, avatar_packets, avatar_values, is_listening, play, wait_for
from trackers import LOOPBACK, bound_socket, send


def free_ports(count):
    """Below those that the system gives out, which another test could take in the meantime."""
    first = 10000 + os.getpid() % 2000 * 10
    return list(itertools.islice((p for p in itertools.count(first) if not is_listening(p)), count))


@pytest.fixture
def start(tmp_path):
    """Starts a program that the test may leave running."""
    processes = []

    def start_program(*words, **settings):
        environment = {**os.environ, **{name: str(value) for name, value in settings.items()}}
        words = [str(word) for word in words]
        processes.append(subprocess.Popen(words, cwd=tmp_path, env=environment))
        return processes[-1]

    yield start_program
    for process in processes:
        process.kill()
        process.wait()


def interrupt(process):
    process.send_signal(signal.SIGINT)
    assert process.wait(60) == 0


@pytest.fixture
def machines(run, start):
    """Three namespaces, as the words that run a command in each. The first has the interfaces
    `left` to the second and `right` to the third, where they are called `eth`."""
    tools = all(shutil.which(tool) for tool in ("unshare", "nsenter", "ip"))
    new = ["unshare", "--map-root-user", "--net"]
    if not tools or run(*new, *"ip link add type veth".split(), status=None).returncode:
        pytest.skip("needs network namespaces with veth interfaces")

    def hold(*words):
        process = start(*words, "sleep", "600")
        wait_for(lambda: open(f"/proc/{process.pid}/comm").read() == "sleep\n")
        return process.pid, ["nsenter", "--preserve-credentials", "-U", "-n", "-t", process.pid]

    _, middle = hold(*new)
    others = []
    for subnet, name in enumerate(("left", "right")):
        pid, other = hold(*middle, "unshare", "--net")
        run(*middle, *f"ip link add name {name} type veth peer name eth netns {pid}".split())
        for machine, interface, host in ((middle, name, 1), (other, "eth", 2)):
            run(*machine, *f"ip address add 10.0.{subnet}.{host}/24 dev {interface}".split())
            run(*machine, *f"ip link set dev {interface} up".split())
        others.append(other)
    return middle, *others


def has_data(path):
    return path.exists() and path.stat().st_size > 0


def listen(start, machine, settings, name):
    line = f"plugudpsrc drop-late=false {settings} ! filesink buffer-mode=2 location={name}"
    return start(*machine, "gst-launch-1.0", "-q", *line.split())


def talk(start, machine, settings):
    line = f"plugtestsrc is-live=true ! plugudpsink {settings}"
    return start(*machine, "gst-launch-1.0", "-q", *line.split())


def test_a_broadcast_leaves_by_the_interface_named(machines, start, tmp_path):
    middle, left, right = machines
    receivers = [
        listen(start, machine, "reuse=true", name)
        for machine, name in ((left, "left"), (right, "right1"), (right, "right2"))
    ]
    for receiver in receivers:
        wait_for(lambda: is_listening(8080, receiver.pid))
    talk(start, middle, "broadcast=true interface=right")

    wait_for(lambda: has_data(tmp_path / "right1") and has_data(tmp_path / "right2"))
    assert not has_data(tmp_path / "left")


@pytest.mark.parametrize("group", ["239.1.2.3", "ff12::1234"])
def test_multicast(group, machines, start, tmp_path):
    middle, _, right = machines
    if ":" in group and not os.path.exists("/proc/net/if_inet6"):
        pytest.skip("needs IPv6")
    listen(start, right, f"address={group} interface=eth", "heard")
    talk(start, middle, f"host={group} interface=right")
    wait_for(lambda: has_data(tmp_path / "heard"))


@pytest.mark.parametrize("setting, hops", [("", 1), ("ttl-mc=7", 7)])
def test_multicast_hops(setting, hops, machines, run, start):
    middle, _, right = machines
    script = """if True:
        import socket as s
        IP_RECVTTL = 12
        udp = s.socket(s.AF_INET, s.SOCK_DGRAM)
        udp.bind(("239.1.2.3", 8080))
        membership = s.inet_aton("239.1.2.3") + s.inet_aton("10.0.1.2")
        udp.setsockopt(s.IPPROTO_IP, s.IP_ADD_MEMBERSHIP, membership)
        udp.setsockopt(s.IPPROTO_IP, IP_RECVTTL, 1)
        while not (notes := udp.recvmsg(2000, 100)[1]):
            pass
        print(max(notes[0][2]))"""
    talk(start, middle, f"host=239.1.2.3 interface=right {setting}")
    assert int(run(*right, sys.executable, "-c", script).stdout) == hops


def test_every_address_means_both_kinds(machines, run, start, tmp_path):
    middle = machines[0]
    run(*middle, *"ip link set lo up".split())
    hosts = ["127.0.0.1", "::1"] if os.path.exists("/proc/net/if_inet6") else ["127.0.0.1"]
    for port, host in enumerate(hosts, 9000):
        listen(start, middle, f"port={port}", port)
        talk(start, middle, f"host={host} port={port}")
        wait_for(lambda: has_data(tmp_path / str(port)))


def test_two_way_sync(machines, start, tmp_path):
    middle, left, _ = machines
    view = "plugcsvenc ! filesink buffer-mode=2 location="
    face = "plugtestsrc is-live=true pattern=face"
    players = [
        start(*middle, RECIPES / "two-way.sh", 1, VIEW=view + "1.csv", INTERFACE="left"),
        start(*left, RECIPES / "two-way.sh", 2, VIEW=view + "2.csv", SOURCE=face),
    ]
    wait_for(lambda: has_data(tmp_path / "1.csv") and has_data(tmp_path / "2.csv"))
    for player in players:
        interrupt(player)

    seen = [(tmp_path / name).read_text() for name in ("1.csv", "2.csv")]
    assert ["Hips.rx" in text for text in seen] == [False, True]
    assert "TongueOut" in seen[0]


def test_bridge(start):
    ports = free_ports(4)
    with bound_socket() as app1, bound_socket() as app2:
        for site, app in enumerate((app1, app2)):
            start(
                RECIPES / "bridge.sh", site + 1, 2 - site, LOOPBACK,
                ADDRESS=LOOPBACK, APP_HOST=LOOPBACK, KEY="two words",
                APP_PORT=ports[site], APP_LISTEN_PORT=app.getsockname()[1],
                PORT=ports[2 + site], OTHER_PORT=ports[3 - site],
            )  # fmt: skip
        wait_for(lambda: all(is_listening(port) for port in ports))

        for player, app in ((1, app2), (2, app1)):
            send(ports[player - 1], avatar_packets(player, 30))
            sender, _, _, *values = struct.unpack("<BIf160f", app.recv(65536))
            assert sender == player
            assert values == pytest.approx(avatar_values(round(values[150] * 128)), abs=0.02)


def test_recording_listed_players(start, plug, tmp_path):
    (port,) = free_ports(1)
    recipe = RECIPES / "record-players.sh"
    recorder = start(recipe, "1,2,5", "a take!.plm", PORT=port, ADDRESS=LOOPBACK)
    wait_for(lambda: is_listening(port))

    sink = f"plugudpsink host={LOOPBACK} port={port}"
    send(port, sorted(avatar_packets(2, 10) + avatar_packets(3, 10)))
    play(
        f"plugtestsrc num-buffers=15 ! plugdelta ! {sink}"
        f" audiotestsrc num-buffers=20 ! opusenc ! {sink}"
    )
    wait_for(lambda: has_data(tmp_path / "a take!.plm"))
    interrupt(recorder)

    info = takes.info(plug, "a take!.plm")
    streams = {(each["kind"], each["player_id"]): each for each in info["streams"]}
    assert info["complete"] and sorted(streams) == [("audio", 1), ("plug", 1), ("plug", 2)]
    assert (streams["plug", 1]["frames"], streams["plug", 2]["frames"]) == (15, 10)
