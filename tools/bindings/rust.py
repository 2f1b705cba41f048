"""Reads declarations from Rust source, which must be as rustfmt leaves it."""

import re
from dataclasses import dataclass
from functools import cache
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
FFI = ROOT / "src" / "ffi"
GENERATED = FFI / "generated"

# The doc comment and attributes before an item, and the body of one that starts in column 0.
_DOC = r"(?P<doc>(?:^ *///.*\n|^ *#\[[^\]]*\]\n)*)"
_BODY = r" \{\n(?P<body>(?:(?: .*)?\n)*?)\}"


class Unsupported(Exception):
    """The source needs something that the tool does not do. The message says what to do."""


@dataclass(frozen=True)
class Member:
    """A field, a parameter, a variant, or a constant with its value in place of a type."""

    name: str
    type: str
    doc: str = ""


@dataclass(frozen=True)
class Type:
    name: str
    doc: str
    members: list[Member]


@dataclass(frozen=True)
class Method:
    name: str
    doc: str
    receiver: str
    parameters: list[Member]
    result: str
    file: Path


def snake(name: str) -> str:
    return re.sub(r"(?<=.)(?=[A-Z])", "_", name).lower()


@cache
def library() -> dict[Path, str]:
    """The text of each file outside src/ffi."""
    files = sorted((ROOT / "src").rglob("*.rs"))
    return {file: file.read_text("utf-8") for file in files if FFI not in file.parents}


@cache
def hand_written() -> str:
    """The text of src/ffi, less what is generated."""
    files = sorted(FFI.rglob("*.rs"))
    return "".join(file.read_text("utf-8") for file in files if GENERATED not in file.parents)


def header_helpers() -> str:
    """The inline helpers of the C header, for views to read and to write."""
    template = "".join(file.read_text() for file in sorted((FFI / "header").glob("*.h")))
    return template.replace("$MUT", "") + template.replace("$MUT", "_mut")


def _doc(match: re.Match[str]) -> str:
    return "\n".join(re.findall(r"^ */// ?(.*)", match["doc"], re.MULTILINE))


def _plain(spelling: str) -> str:
    """A type without its lifetimes, and `T` for `impl Into<T>`."""
    spelling = re.sub(r"<'\w+>|'\w+,? ", "", spelling)
    return re.sub(r"^impl Into<(.*)>$", r"\1", spelling)


def types(text: str) -> list[Type]:
    """The public structs with their public fields, and the public enums with their variants."""
    field = _DOC + r"^    pub (?P<name>\w+): (?P<type>.*),$"
    variant = _DOC + r"^    (?P<name>[A-Z]\w*)(?P<type>.*),$"
    found = []
    header = r"^pub (?P<keyword>struct|enum) (?P<name>\w+)(?:<.*>)?"
    for item in re.finditer(_DOC + header + _BODY, text, re.MULTILINE):
        pattern = field if item["keyword"] == "struct" else variant
        matches = re.finditer(pattern, item["body"], re.MULTILINE)
        members = [Member(m["name"], _plain(m["type"]), _doc(m)) for m in matches]
        found.append(Type(item["name"], _doc(item), members))
    return found


@cache
def _library_types() -> list[Type]:
    return [found for text in library().values() for found in types(text)]


def type_at(path: str) -> Type:
    """The type with a public path such as `model::BlendSpace`, wherever it is declared."""
    name = path.rpartition("::")[2]
    found = [candidate for candidate in _library_types() if candidate.name == name]
    if len(found) != 1:
        raise Unsupported(f"src/ declares {len(found)} public types named {name}, and not one")
    return found[0]


@cache
def c_structs() -> dict[str, Type]:
    """The hand-written structs of the C interface."""
    return {struct.name: struct for struct in types(hand_written())}


def _impls(owner: str) -> list[tuple[Path, str]]:
    pattern = re.compile(rf"^impl (?:\w+::)*{owner}" + _BODY, re.MULTILINE)
    return [(file, m["body"]) for file, text in library().items() for m in pattern.finditer(text)]


@cache
def methods(owner: str) -> list[Method]:
    """The public functions of every `impl owner` block."""
    signature = r"^    pub (?:const )?fn (?P<name>\w+)[^(]*\((?P<list>[^{]*?)\)"
    ending = r"(?: -> (?P<result>[^{\n]*\S))?\s*(?:\{|where)"
    found = []
    for file, body in _impls(owner):
        matches = list(re.finditer(_DOC + signature + ending, body, re.MULTILINE))
        if unread := {*re.findall(r"\bpub [\w ]*fn (\w+)", body)} - {m["name"] for m in matches}:
            raise Unsupported(f"the signature of {owner}::{min(unread)} is beyond this tool")
        for m in matches:
            listed = " ".join(m["list"].split()).rstrip(",")
            pieces = re.split(r", (?=(?:mut )?\w+: )", listed)
            receiver = pieces.pop(0) if pieces[0].endswith("self") else ""
            pairs = [piece.removeprefix("mut ").split(": ", 1) for piece in pieces if piece]
            parameters = [Member(name, _plain(spelling)) for name, spelling in pairs]
            result = _plain(m["result"] or "()")
            found.append(Method(m["name"], _doc(m), receiver, parameters, result, file))
    return found


def limits(owner: str) -> list[Member]:
    """The public `usize` constants of a type that are plain numbers."""
    pattern = _DOC + r"^    pub const (?P<name>\w+): usize = (?P<value>[\d_]+);"
    matches = [m for _, body in _impls(owner) for m in re.finditer(pattern, body, re.MULTILINE)]
    return [Member(m["name"], m["value"].replace("_", ""), _doc(m)) for m in matches]


def error_kinds() -> list[Member]:
    """The rows of `error_kinds!`, each with its status and message."""
    text = "".join(library().values())
    (body,) = re.findall("^error_kinds!" + _BODY, text, re.MULTILINE)
    return [Member(*row) for row in re.findall(r'(\w+) = (\d+): "(.*)"', body)]


def title(file: Path) -> str:
    """The first sentence of a file's own doc comment."""
    lines = re.findall(r"^//! ?(.*)", library()[file], re.MULTILINE)
    return " ".join(lines).partition(". ")[0].rstrip(".") + "."
