#!/usr/bin/python3
"""Checks that includes point one way, down the layers that docs/architecture.md lists.

    scripts/layers.py FILE...     paths from the top of the project
    scripts/layers.py --circles   that no files depend on each other in a circle
"""

import graphlib
import re
import sys
from collections.abc import Iterator
from pathlib import Path

# For each folder of lib/, the others that it may use besides the public headers.
LIB_LAYERS = {
    "include": "",
    "base": "",
    "model": "base",
    "rig": "base model",
    "retarget": "base model rig",
    "codec": "base model rig",
    "sync": "base model rig",
    "stream": "base model codec",
    "plm": "base model codec stream",
    "net": "base model rig retarget codec stream sync",
    "plume": "base model codec stream plm",
    "exact": "base model codec stream plm",
    "edit": "base model rig retarget codec stream plm plume",
    "formats": "base model rig retarget codec stream plm plume exact",
    "compare": "base model rig codec stream plm plume exact formats",
    "take": "base model codec stream plm plume exact formats",
}
TOPS = ("lib", "plugins", "pipelines")
NOT_FOR_LIB = re.compile(r"gst/|pthread\.h|threads\.h|sys/socket\.h|netinet/|arpa/|netdb\.h")
INCLUDE = re.compile(r'\s*#\s*include\s*([<"])(.+?)[>"]')


def find_header(source: Path, name: str) -> Path | None:
    """Searches as the compiler does. Generated headers are not found."""
    for folder in (source.parent, Path("pipelines/cli"), Path("plugins/common"), Path("lib")):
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


def find_circles() -> Iterator[str]:
    """A .c file and its header count as one."""
    uses: dict[Path, set[Path]] = {}
    for source in (source for top in TOPS for source in Path(top).rglob("*.[ch]")):
        matches = map(INCLUDE.match, source.read_text(encoding="utf-8").splitlines())
        headers = [find_header(source, match[2]) for match in matches if match and match[1] == '"']
        module = source.with_suffix("")
        others = {header.with_suffix("") for header in headers if header} - {module}
        uses.setdefault(module, set()).update(others)
    while True:
        try:
            graphlib.TopologicalSorter(uses).prepare()
            return
        except graphlib.CycleError as error:
            circle = error.args[1]
            uses[circle[1]].discard(circle[0])
            yield "a circle: " + " is used by ".join(map(str, circle))


def main() -> int:
    sources = [Path(name) for name in sys.argv[1:]]
    layered = [source for source in sources if source.parts[0] in TOPS]
    faults = [fault for source in layered for fault in find_faults(source)]
    if "--circles" in sys.argv:
        faults += find_circles()
    for fault in faults:
        print(fault, file=sys.stderr)
    return 1 if faults else 0


if __name__ == "__main__":
    sys.exit(main())
