"""The declarations of the Rust source, as tools/source reads them with `syn`."""

import json
import re
import subprocess
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parents[2]
FFI = ROOT / "src" / "ffi"
GENERATED = FFI / "generated"
C_TESTS = ROOT / "tests" / "c_abi"
# The Cargo features that add exports to the kernels'. Each has a folder of its name in src/.
FEATURES = ("animation", "cook", "learned")


class Unsupported(Exception):
    """The source needs something that the tool does not do. The message says what to do."""


@dataclass(frozen=True)
class Item:
    """A declaration, or a field, variant or parameter of one. See tools/source/src/declarations.rs."""

    kind: str
    name: str
    doc: str
    public: bool
    owner: str
    type: str
    detail: str
    members: list["Item"]
    file: Path


def snake(name: str) -> str:
    return re.sub(r"(?<=.)(?=[A-Z])", "_", name).lower()


def run_source_tool(*arguments: str) -> str:
    manifest = "tools/source/Cargo.toml"
    command = ["cargo", "run", "--quiet", "--locked", "--manifest-path", manifest, "--", *arguments]
    return subprocess.check_output(command, cwd=ROOT, encoding="utf-8")


@cache
def _files() -> dict[Path, Any]:
    files = json.loads(run_source_tool("declarations", "src", "tests/c_abi"))
    return {ROOT / file["path"]: file for file in files}


def _item(fields: Any, file: Path) -> Item:
    members = [_item(member, file) for member in fields["members"]]
    return Item(**(fields | {"members": members, "file": file}))


@cache
def _items_under(folder: Path, without: Path) -> list[Item]:
    files = [f for f in _files() if f.is_relative_to(folder) and not f.is_relative_to(without)]
    return [_item(fields, file) for file in files for fields in _files()[file]["items"]]


def library() -> list[Item]:
    """All that is declared outside src/ffi."""
    return _items_under(ROOT / "src", without=FFI)


def hand_written() -> list[Item]:
    """All that src/ffi declares, less what is generated."""
    return _items_under(FFI, without=GENERATED)


def is_hand_written(name: str) -> bool:
    return any(item.name == name for item in hand_written())


def hand_written_test_rows() -> set[str]:
    """The exports that have a row in tests/c_abi which is not generated."""
    items = _items_under(C_TESTS, without=C_TESTS / "generated.rs")
    return {row.name for item in items if item.kind == "macro" for row in item.members}


def header_helpers(*templates: str) -> str:
    """The inline helpers in these files of src/ffi/header, for views to read and to write."""
    text = "".join((FFI / "header" / f"{name}.h").read_text() for name in templates)
    return text.replace("$MUT", "") + text.replace("$MUT", "_mut")


def type_at(path: str) -> Item:
    """The type with a public path such as `model::BlendSpace`, wherever it is declared."""
    name = path.rpartition("::")[2]
    found = [i for i in library() if i.name == name and i.public and i.kind in ("struct", "enum")]
    if len(found) > 1:
        # Private modules may reuse a name. The public one is in the folder that its path names.
        found = [i for i in found if path.partition("::")[0] in i.file.relative_to(ROOT).parts]
    if len(found) != 1:
        raise Unsupported(f"src/ declares {len(found)} public types named {name}, and not one")
    return found[0]


def feature_of_file(file: Path) -> str:
    """The Cargo feature that a file of src/ or of src/ffi belongs to, or "" for the kernels."""
    root = next(root for root in (GENERATED, FFI, ROOT / "src") if file.is_relative_to(root))
    top = file.relative_to(root).parts[0].removesuffix(".rs")
    return top if top in FEATURES else ""


def feature_of_type(path: str) -> str:
    """The feature that makes a type public. Every public module needs at least `animation`."""
    return feature_of_file(type_at(path).file) or ("animation" if "::" in path else "")


def c_structs() -> dict[str, Item]:
    """The hand-written structs of the C interface."""
    return {item.name: item for item in hand_written() if item.kind == "struct" and item.public}


def _public_members(owner: str, kind: str) -> list[Item]:
    return [item for item in library() if (item.owner, item.kind) == (owner, kind) and item.public]


def methods(owner: str) -> list[Item]:
    """The public functions of every `impl owner` block."""
    return _public_members(owner, "function")


def limits(owner: str) -> list[Item]:
    """The public `usize` constants of a type that are plain numbers."""
    return [c for c in _public_members(owner, "constant") if c.type == "usize" and c.detail]


def error_kinds() -> list[Item]:
    """The rows of `error_kinds!`, each with its status as its type and its message as its doc."""
    (rows,) = [item.members for item in library() if item.name == "error_kinds"]
    return rows


def title(file: Path) -> str:
    """The first sentence of a file's own doc comment."""
    return " ".join(str(_files()[file]["doc"]).split()).partition(". ")[0].rstrip(".") + "."
