"""The release that today's code is measured against, built from the repository's history."""

import os
import shutil
import subprocess
import sys
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

COMMIT = "aaa74be"
ROOT = Path(__file__).resolve().parents[2]
TARGETS = ["pipelines/cli/plug", "plugins/libgstplug.so"]
NEEDS = f"Building {COMMIT} needs a clone with its history, and Debian's libjson-glib-dev."


def run(words: Sequence[object]) -> bytes:
    command = [str(word) for word in words]
    result = subprocess.run(command, capture_output=True)
    if result.returncode != 0:
        output = (result.stdout[-2000:] + result.stderr).decode(errors="replace")
        raise SystemExit(f"failed: {' '.join(command)}\n{output}")
    return result.stdout


@dataclass(frozen=True)
class Build:
    folder: Path

    def command(self, *words: object) -> list[str]:
        """Runs with this build's command, library and elements, whichever devenv is open."""
        return [
            *("env", "-u", "LD_LIBRARY_PATH"),
            f"PATH={self.folder / 'pipelines/cli'}{os.pathsep}{os.environ['PATH']}",
            f"GST_PLUGIN_PATH={self.folder / 'plugins'}",
            f"GST_REGISTRY={self.folder / 'registry.bin'}",
            *map(str, words),
        ]

    def convert(self, source: Path, output: Path, *options: object) -> list[str]:
        return self.command("plug", "convert", source, "-o", output, "--force", *options)


def todays_build() -> Build:
    command = shutil.which("plug")
    if not command or not Path(command).match(TARGETS[0]):
        raise SystemExit("Run this inside `meson devenv -C build -w .`, after building Plug.")
    return Build(Path(command).resolve().parents[2])


def release_build(today: Build) -> Build:
    """Kept inside today's build folder, so that it is compiled once."""
    source = today.folder / f"release-{COMMIT}"
    build, archive, done = source / "build", source / "source.tar", source / "built"
    if not done.exists():
        print(f"Building {COMMIT} in {source}", file=sys.stderr)
        shutil.rmtree(source, ignore_errors=True)
        source.mkdir()
        try:
            run(["git", "-C", ROOT, "archive", "-o", archive, COMMIT])
            run(["tar", "-xf", archive, "-C", source])
            run(["meson", "setup", "-Dtests=disabled", build, source])
            run(["ninja", "-C", build, *TARGETS])
        except SystemExit as failure:
            raise SystemExit(f"{failure}\n{NEEDS}") from None
        done.touch()
    return Build(build)
