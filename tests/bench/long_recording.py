#!/usr/bin/python3
"""Simulates a ten-hour recording, and fails unless its memory stays flat.

    meson devenv -C build -w "$PWD" tests/bench/long_recording.py
"""

import subprocess
import sys

HOURS = 10
# The index grows with the take, and queues fill as threads happen to be scheduled.
MAX_GROWTH = 1.25


def main() -> int:
    command = ["simulate-recording", "/dev/null", str(HOURS * 3600), "200", "-200"]
    output = subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout
    sizes = [int(line) for line in output.split()]
    for hour, size in enumerate(sizes, 1):
        print(f"after {hour:2} h: {size / 1024:.1f} MiB resident")
    growth = max(sizes) / sizes[0]
    print(f"largest over first: {growth:.2f} (limit {MAX_GROWTH})")
    return 0 if len(sizes) == HOURS and growth <= MAX_GROWTH else 1


if __name__ == "__main__":
    sys.exit(main())
