#!/usr/bin/python3
"""Simulates a ten-hour recording, and fails unless its memory stays flat.

    meson devenv -C build -w "$PWD" tests/bench/long_recording.py
"""

import os
import subprocess
import sys
import tempfile

import numpy as np

HOURS = 10
# Only the index should grow. A leak of one byte a frame would exceed this.
MAX_KIB_PER_HOUR = 200


def main() -> int:
    command = ["simulate-recording", "take.plm", str(HOURS * 3600), "200", "-200"]
    with tempfile.TemporaryDirectory() as folder:
        # GLib before 2.76 would keep freed slices, which count as allocated.
        environment = {**os.environ, "G_SLICE": "always-malloc"}
        output = subprocess.check_output(command, cwd=folder, env=environment, text=True)
    minutes = np.loadtxt(output.splitlines()).reshape(HOURS, 60, 2)

    # The simulation outruns its disk, so queues fill and empty. What is left when they are lowest
    # is what stays. The resident size only shows the fullest that they have ever been.
    held = minutes[:, :, 0].min(axis=1)
    for hour, (allocated, resident) in enumerate(zip(held, minutes[:, -1, 1]), 1):
        print(f"hour {hour:2}: {allocated / 1024:.1f} MiB held, {resident / 1024:.1f} resident")
    growth = np.polyfit(range(HOURS), held, 1)[0]
    print(f"growth: {growth:.0f} KiB an hour (limit {MAX_KIB_PER_HOUR})")
    return 0 if held.min() > 0 and growth <= MAX_KIB_PER_HOUR else 1


if __name__ == "__main__":
    sys.exit(main())
