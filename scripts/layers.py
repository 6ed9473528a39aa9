#!/usr/bin/python3
"""Checks that includes point one way, down the layers that docs/architecture.md lists.

    scripts/layers.py FILE...     paths from the top of the project
"""

import re
import sys
from collections.abc import Iterator
from pathlib import Path

# For each folder of lib/, the others that it may use besides the public headers.
LIB_LAYERS = {
    "include": "",
    "base": "",
    "model": "base",
    "codec": "base model",
    "sync": "base model",
    "plm": "base model codec",
    "net": "base model codec sync",
    "formats": "base model codec plm",
    "take": "base model codec plm",
}
NOT_FOR_LIB = re.compile(r"gst/|pthread\.h|threads\.h|sys/socket\.h|netinet/|arpa/|netdb\.h")
INCLUDE = re.compile(r'\s*#\s*include\s*([<"])(.+?)[>"]')


def find_header(source: Path, name: str) -> Path | None:
    """Searches as the compiler does. Generated headers are not found."""
    for folder in (source.parent, Path("pipelines/cli"), Path("plugins"), Path("lib")):
        if (folder / name).is_file():
            return (folder / name).resolve().relative_to(Path.cwd())
    return None


def may_include(source: Path, header: Path) -> bool:
    top, folder = source.parts[:2]
    if header.parts[:2] == (top, folder):
        return True
    if top == "lib":
        return header.parts[0] == "lib" and header.parts[1] in LIB_LAYERS.get(folder, "").split()
    if top == "plugins":
        return header.parts[0] in ("lib", "plugins")
    # The command reaches elements by name alone, and the examples see only the public headers.
    return folder == "cli" and (header.parts[0] == "lib" or header.parent == Path("plugins/common"))


def find_faults(source: Path) -> Iterator[str]:
    for number, line in enumerate(source.read_text(encoding="utf-8").splitlines(), 1):
        match = INCLUDE.match(line)
        if match is None:
            continue
        quote, name = match.groups()
        header = find_header(source, name) if quote == '"' else None
        if header is not None and not may_include(source, header):
            yield f"{source}:{number}: {header} is not in a layer below this file"
        elif source.parts[0] == "lib" and NOT_FOR_LIB.match(name):
            yield f"{source}:{number}: lib/ has no GStreamer, sockets or threads, so no {name}"


def main() -> int:
    sources = [Path(name) for name in sys.argv[1:]]
    layered = [source for source in sources if source.parts[0] in ("lib", "plugins", "pipelines")]
    faults = [fault for source in layered for fault in find_faults(source)]
    for fault in faults:
        print(fault, file=sys.stderr)
    return 1 if faults else 0


if __name__ == "__main__":
    sys.exit(main())
