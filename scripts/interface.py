#!/usr/bin/python3
"""Records Plug's public interface, and writes the element reference.

    meson devenv -C build -w "$PWD" scripts/interface.py

tests/golden/interface.txt gets a line for each thing that users may rely on, and the tests fail
if one goes missing. docs/elements.md is made from the plugin and its elements' doc comments.
"""

import re
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path
from shutil import which

import gi

gi.require_version("Gst", "1.0")
from gi.repository import GObject, Gst  # noqa: E402

ROOT = Path(__file__).resolve().parents[1]
SNAPSHOT = ROOT / "tests/golden/interface.txt"
REFERENCE = ROOT / "docs/elements.md"
MOST_CHOICES = 64

INTRODUCTION = """\
# Elements

<!-- Made by scripts/interface.py. Edit the elements' doc comments and blurbs instead. -->

These are the elements of the GStreamer plugin `plug`. `gst-inspect-1.0 NAME` also shows the
properties that each inherits.
"""

EXAMPLE = re.compile(r"(?:\|\[|```).*?\n(.*?)(?:\]\||```)", re.DOTALL)

TYPE_NAMES = {
    "gboolean": "boolean",
    "gchararray": "string",
    "gdouble": "number",
    "gint": "integer",
    "gint64": "integer",
    "guint": "integer",
    "guint64": "integer",
    "GStrv": "strings",
    "GstFraction": "fraction",
    "GstStructure": "structure",
}


def factories() -> list[Gst.ElementFactory]:
    Gst.init(None)
    features = Gst.Registry.get().get_feature_list_by_plugin("plug")
    found = [feature.load() for feature in features if isinstance(feature, Gst.ElementFactory)]
    if not found:
        sys.exit("GStreamer cannot find the plugin: run this inside `meson devenv`")
    return sorted(found, key=lambda factory: factory.get_name())


def own_properties(owner: GObject.GType) -> list[GObject.ParamSpec]:
    """Leaves out the inherited ones, which vary with GStreamer's version."""
    specs = GObject.list_properties(owner)
    return [spec for spec in specs if spec.owner_type.name.startswith(("GstPlug", "GstPlume"))]


def pad_templates(factory: Gst.ElementFactory) -> list[Gst.PadTemplate]:
    templates = factory.create().get_pad_template_list()
    return sorted(templates, key=lambda pad: (-int(pad.direction), pad.name_template))


def pad_properties(pad: Gst.PadTemplate) -> list[GObject.ParamSpec]:
    return own_properties(pad.props.gtype) if pad.props.gtype.is_a(Gst.Pad) else []


def media_types(pad: Gst.PadTemplate) -> list[str]:
    names = [part.split(",")[0].strip() for part in pad.get_caps().to_string().split(";")]
    return list(dict.fromkeys(names))


def choices(spec: GObject.ParamSpec) -> dict[int, str]:
    if not spec.value_type.is_a(GObject.TYPE_ENUM):
        return {}
    # PyGObject's own list of an enum's values is private, and differs between its versions.
    found = {}
    value = GObject.Value(spec.value_type)
    for number in range(MOST_CHOICES):
        if GObject.enum_to_string(spec.value_type, number) != str(number):
            value.set_enum(number)
            found[number] = Gst.value_serialize(value)
    return found


def property_promises(owner: str, specs: list[GObject.ParamSpec]) -> Iterator[str]:
    for spec in specs:
        yield f"{owner} property {spec.name} {spec.value_type.name}"
        yield from (f"{owner} property {spec.name} = {nick}" for nick in choices(spec).values())


def element_promises() -> Iterator[str]:
    for factory in factories():
        owner = f"element {factory.get_name()}"
        yield from property_promises(owner, own_properties(factory.get_element_type()))
        for pad in pad_templates(factory):
            name = f"{owner} pad {pad.name_template}"
            kind = f"{pad.direction.value_nick} {pad.presence.value_nick}"
            yield from (f"{name} {kind} {media_type}" for media_type in media_types(pad))
            yield from property_promises(name, pad_properties(pad))


def output_of(*command: str) -> str:
    return subprocess.run(command, check=True, capture_output=True, text=True).stdout


def command_promises() -> Iterator[str]:
    for command in re.findall(r"^  (\w+)  ", output_of("plug", "--help"), re.MULTILINE):
        text = output_of("plug", command, "--help")
        for short, long in re.findall(r"^  (?:(-\w), )?(--[\w-]+)", text, re.MULTILINE):
            yield from (f"command {command} {option}" for option in (short, long) if option)


def symbol_promises() -> Iterator[str]:
    build = Path(which("plug") or "").resolve().parents[2]
    for library in build.glob("lib/libplug*.so"):
        for line in output_of("nm", "--dynamic", "--defined-only", str(library)).splitlines():
            if line.split()[-1].startswith(("plug_", "gst_plug_")):
                yield f"symbol {line.split()[-1]}"


def promises() -> list[str]:
    return sorted({*element_promises(), *command_promises(), *symbol_promises()})


def fence(example: re.Match[str]) -> str:
    """The tests run sh blocks, so those are for what ends by itself and needs no device."""
    language = "text" if re.search("autovideosink|udp|roomsrc", example[1]) else "sh"
    return f"```{language}\n{example[1]}```"


def doc_comment(name: str) -> str:
    """The comment that describes an element in its source, as Markdown."""
    pattern = re.compile(rf"SECTION:element-{name}\n(.*?)\n \*/", re.DOTALL)
    for path in sorted([*ROOT.glob("plugins/**/*.c"), *ROOT.glob("lib/formats/**/*.c")]):
        if match := pattern.search(path.read_text(encoding="utf-8")):
            text = re.sub(r"^ \* ?(@\w+:.*|## Example.*\n)?", "", match[1], flags=re.MULTILINE)
            text = re.sub(r"#Gst\w+:([\w-]+)", r"`\1`", text)
            return EXAMPLE.sub(fence, text).strip()
    sys.exit(f"{name} has no doc comment")


def describe_default(spec: GObject.ParamSpec) -> str:
    if not spec.flags & GObject.ParamFlags.WRITABLE:
        return "read only"
    # PyGObject cannot read a fraction without GStreamer's overrides. Ours all start unset.
    if spec.value_type.name == "GstFraction":
        return "none"
    if choices(spec):
        return f"`{choices(spec)[spec.default_value]}`"
    value = getattr(spec, "default_value", None)
    if isinstance(value, (bool, float)):
        return f"`{str(value).lower().removesuffix('.0')}`"
    return "none" if value in (None, "", []) else f"`{value}`"


def table(headings: list[str], rows: list[list[str]]) -> str:
    lines = [headings, ["---"] * len(headings), *rows]
    cells = [[cell.replace("|", r"\|").replace("<", r"\<") for cell in line] for line in lines]
    return "".join(f"| {' | '.join(line)} |\n" for line in cells)


def property_row(spec: GObject.ParamSpec, where: str = "") -> list[str]:
    kind = ", ".join(f"`{nick}`" for nick in choices(spec).values())
    kind = kind or TYPE_NAMES.get(spec.value_type.name, spec.value_type.name)
    return [f"`{spec.name}`{where}", kind, describe_default(spec), spec.blurb]


def describe_element(factory: Gst.ElementFactory) -> Iterator[str]:
    pads = []
    properties = [property_row(spec) for spec in own_properties(factory.get_element_type())]
    owners: dict[str, tuple[GObject.ParamSpec, list[str]]] = {}
    for pad in pad_templates(factory):
        name = f"`{pad.name_template}`"
        kind = f"{pad.direction.value_nick}, {pad.presence.value_nick}"
        pads.append([name, kind, ", ".join(f"`{media}`" for media in media_types(pad))])
        for spec in pad_properties(pad):
            owners.setdefault(spec.name, (spec, []))[1].append(name)
    properties += [property_row(spec, f" of {', '.join(names)}") for spec, names in owners.values()]

    yield f"## {factory.get_name()}\n"
    yield doc_comment(factory.get_name()) + "\n"
    yield table(["Pad", "Kind", "Caps"], pads)
    if properties:
        yield table(["Property", "Values", "Default", "Meaning"], properties)


def reference() -> str:
    jobs = [
        [f"[{factory.get_name()}](#{factory.get_name()})", factory.get_metadata("description")]
        for factory in factories()
    ]
    sections = [part for factory in factories() for part in describe_element(factory)]
    return "\n".join([INTRODUCTION, table(["Element", "Job"], jobs), *sections])


def main() -> None:
    current = promises()
    for line in SNAPSHOT.read_text().splitlines() if SNAPSHOT.exists() else []:
        if line not in current:
            print(f"removed: {line}")
    SNAPSHOT.write_text("".join(f"{line}\n" for line in current))
    REFERENCE.write_text(reference(), encoding="utf-8")


if __name__ == "__main__":
    main()
