"""Stand-ins for trackers and their listeners, which share no code with Plug. All on loopback."""

import socket
import struct
import time

LOOPBACK = "127.0.0.1"


def bound_socket():
    udp = socket.socket(socket.AF_INET, socket.SOCK_DGRAM)
    udp.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 1 << 21)
    udp.bind((LOOPBACK, 0))
    udp.settimeout(60)
    return udp


def send(port, timed_datagrams):
    """Sends each (seconds from now, datagram) from one socket."""
    with bound_socket() as udp:
        start = time.monotonic()
        for due, datagram in timed_datagrams:
            time.sleep(max(start + due - time.monotonic(), 0))
            udp.sendto(datagram, (LOOPBACK, port))


def livelink(subject, ticks, jaw):
    """A datagram of Live Link Face. A jaw of None means that no face is in view."""
    names = b"".join(struct.pack(">i", len(n)) + n for n in (b"D" * 36, subject.encode()))
    head = b"\x06" + names + struct.pack(">ifii", int(ticks), ticks % 1, 60, 1)
    return head if jaw is None else head + struct.pack(">B61f", 61, *[0] * 17, jaw, *[0] * 43)


def parse_livelink(datagram):
    """The seconds and the values of a datagram with a face."""
    tick, fraction, numerator, denominator, _, *values = struct.unpack(">ifiiB61f", datagram[-261:])
    return (tick + fraction) * denominator / numerator, values


def osc_string(text):
    data = text.encode()
    return data + bytes(4 - len(data) % 4)


def vmc(address, *arguments):
    tags = "".join({str: "s", int: "i", float: "f"}[type(value)] for value in arguments)
    values = (
        osc_string(value) if tag == "s" else struct.pack(">" + tag, value)
        for tag, value in zip(tags, arguments)
    )
    return osc_string("/VMC/Ext/" + address) + osc_string("," + tags) + b"".join(values)


def bundle(*elements):
    sized = (struct.pack(">i", len(element)) + element for element in elements)
    return osc_string("#bundle") + struct.pack(">q", 1) + b"".join(sized)


def bone(name, x=0.0, y=0.0, z=0.0, rotation=(0.0, 0.0, 0.0, 1.0)):
    return vmc("Bone/Pos", name, x, y, z, *rotation)


def parse_osc(data):
    """The messages of a datagram, each as [address, *arguments]."""
    if data.startswith(b"#bundle\0"):
        messages, at = [], 16
        while at < len(data):
            (size,) = struct.unpack_from(">i", data, at)
            messages += parse_osc(data[at + 4 : at + 4 + size])
            at += 4 + size
        return messages

    def string(at):
        end = data.index(0, at)
        return data[at:end].decode(), end // 4 * 4 + 4

    address, at = string(0)
    tags, at = string(at)
    message = [address]
    for tag in tags[1:]:
        value, at = string(at) if tag == "s" else (*struct.unpack_from(">" + tag, data, at), at + 4)
        message.append(value)
    return [message]
