"""The export, the C++ method and the test row of each method of `Kernels`."""

import re
import textwrap
from dataclasses import dataclass
from pathlib import Path

from . import pointers, prose, rust, table
from .kinds import ERROR, Kind, kind_of
from .output import Module
from .rust import Item, Unsupported

# The headers of the C++ classes CoreKernels and Kernels, which have the hand-written methods.
CPP_CLASSES = [rust.ROOT / "include/quatkern" / name for name in ("kernels.hpp", "animation.hpp")]


@dataclass(frozen=True)
class Argument:
    name: str
    kind: Kind
    size: tuple[str, ...]

    def fill(self, template: str, **more: str) -> str:
        return template.format(name=self.name, size=", ".join(self.size), **more)


@dataclass(frozen=True)
class Call:
    method: Item
    entry: table.Call
    counts: tuple[str, ...]
    # The C function's arguments after the counts. The last may be `error`.
    arguments: list[Argument]
    # The argument that brings `joint_count`, if one does.
    skeleton: str | None


def _plan(method: Item) -> Call:
    name, entry = method.name, table.CALLS.get(method.name, table.Call())
    by_hand = f"write qk_{name} in src/ffi, or teach tools/bindings/kinds.py"
    if method.type != "Result<()>":
        raise Unsupported(f"Kernels::{name} returns {method.type}: {by_hand}")
    kinds = {}
    for parameter in method.members:
        if not (kind := kind_of(parameter)):
            raise Unsupported(
                f"Kernels::{name} takes {parameter.type}: list that in tools/bindings/table.py if "
                f"it is an enumeration, options or a handle; else {by_hand}"
            )
        kinds[parameter.name] = kind
    if unknown := {*entry.sizes, *entry.cpp_defaults} - kinds.keys():
        raise Unsupported(f"Kernels::{name} has no {min(unknown)}, which the table names")

    skeleton = next((p.name for p in method.members if p.type == "&Skeleton"), None)
    has_grid = any(kind.rank == 2 for kind in kinds.values())
    usual = ("pose_count", "joint_count") if has_grid else ("count",)
    counts = entry.counts or (("character_count",) if skeleton else usual)
    arguments = []
    sizes = (*counts, "joint_count") if skeleton else counts
    for argument, kind in kinds.items():
        if argument in entry.sizes:
            size = tuple(entry.sizes[argument].split(", "))
        elif kind.rank == 1 and len(sizes) > 1:
            raise Unsupported(
                f"say in tools/bindings/table.py which of {sizes} is the size of {argument} in "
                f"Kernels::{name}"
            )
        else:
            size = sizes[: kind.rank]
        arguments.append(Argument(argument, kind, size))
    if entry.error:
        arguments.append(Argument("error", ERROR, ()))
    return Call(method, entry, counts, arguments, skeleton)


def _extent(call: Call, size: tuple[str, ...]) -> str:
    """A size in words, such as `pose_count rows of joint_count elements`."""
    *rows, last = size
    elements = "one element" if last == "1" else f"{last} elements"
    if call.skeleton and last == "joint_count":
        elements = "one element per joint"
    return " rows of ".join([*rows, elements])


def _doc(call: Call) -> str:
    notes = []
    shapes = {shape for a in call.arguments for shape in re.findall(r"<(\d), (\d)>", a.kind.cpp)}
    for shape in sorted(map("x".join, shapes)):
        if shape not in call.method.doc:
            notes.append(f"The matrices are {shape}.")
    # The top of the header says that views have `count` elements unless a call says otherwise.
    views = [a for a in call.arguments if a.size and not a.kind.borrowed]
    sized = [a for a in views if a.name in call.entry.sizes or call.counts != ("count",)]
    for size in dict.fromkeys(a.size for a in sized):
        names = [a.name for a in sized if a.size == size]
        verb = "has" if len(names) == 1 else "each have"
        notes.append(f"{prose.listed(names)} {verb} {_extent(call, size)}.")
    if any(argument.kind.cpp == "AffineGridMut" for argument in call.arguments):
        notes.append("shape is QK_MAT3X4 or QK_MAT4.")
    if call.entry.error:
        notes.append("On failure, error receives the index of the item at fault.")
    for absent in ["omitted", "NULL"]:
        if names := [a.name for a in call.arguments if a.kind.absent == absent]:
            notes.append(f"{prose.listed(names)} may be {absent}.")
    # Options bring the choices among their fields.
    spellings = [parameter.type for parameter in call.method.members]
    for options in map(rust.type_at, table.OPTIONS):
        if f"&{options.name}" in spellings:
            spellings += [field.type for field in options.members]
    doc = prose.noted(f"qk_{call.method.name}", call.method.doc, *notes)
    return prose.comment(doc, "Kernels", spellings)


def _body(call: Call) -> str:
    checks = {"kernels": "let kernels = kernels_for(backend)?;"}
    for argument in call.arguments:
        if argument.kind.check:
            checks[argument.name] = f"let {argument.name} = {argument.fill(argument.kind.check)};"
    first = []
    if call.skeleton:
        # The skeleton is checked first, because the other checks need its joint count.
        checks[call.skeleton] += f"\nlet joint_count = {call.skeleton}.joint_count();"
        first.append(call.skeleton)
    lines = [checks[name] for name in dict.fromkeys([*first, *checks])]
    passed = ["&" * a.kind.borrowed + a.name for a in call.arguments if a.kind is not ERROR]
    lines.append(f"kernels.{call.method.name}({', '.join(passed)})")
    return "export!(" + "error = error, " * call.entry.error + "{\n" + "\n".join(lines) + "\n})"


def _row(call: Call) -> str | None:
    """The call's row in tests/c_abi, or None if its sizes need a hand-written one.

    A test case has two sizes, `count` and `rows`. The cell `_` is any value of `count` elements.
    """
    by_rows = call.counts == ("character_count",) or call.counts[1:] == ("joint_count",)
    if not all(a.kind.row for a in call.arguments) or not (by_rows or len(call.counts) == 1):
        return None
    cells = ["backend", *(["rows", "count"][: len(call.counts)] if by_rows else ["count"])]
    for argument in call.arguments:
        per_row = by_rows and argument.size == call.counts[:1] and "*" not in argument.kind.c
        value = argument.fill(argument.kind.row, any="c.view(c.rows)" if per_row else "c.any()")
        cells.append({"c.any()": "_", "c.view(c.rows)": "[c.rows]"}.get(value, f"{{{value}}}"))
    return f"({', '.join(cells)})"


def _wrapped(start: str, items: list[str], end: str) -> str:
    """A C++ list that breaks only between its items, and lines up after its bracket."""
    text = ", ".join(item.replace(" ", "\0") for item in items) + end.replace(" ", "\0")
    filled = textwrap.fill(
        text, 100, initial_indent=start, subsequent_indent=" " * len(start), break_long_words=False
    )
    return filled.replace("\0", " ") + "\n"


def _cpp_method(call: Call) -> str:
    # Scratch memory comes before the options, and what can be left out at the end has a default.
    ordered = list(call.arguments)
    if any(argument.kind.cpp == "Scratch" for argument in ordered):
        ordered.sort(key=lambda argument: argument.kind.absent == "NULL")
    parameters: list[str] = []
    at_end = True
    for argument in reversed(ordered):
        default = call.entry.cpp_defaults.get(argument.name, argument.kind.cpp_default)
        at_end = at_end and bool(default)
        declaration = re.sub(r"(?<=[&*]) ", "", f"{argument.kind.cpp} {argument.name}")
        parameters.insert(0, f"{declaration} = {default}" if at_end else declaration)

    counts, passed = list(call.counts), [pointers.cpp_function(call.method.name), *call.counts]
    if call.skeleton:
        counts.append(f"joint_count = detail::joints_of({call.skeleton})")
    for argument in call.arguments:
        rows, *columns = argument.size or [""]
        sized = f"{rows}({', '.join([*columns, argument.name])})"
        passed.append(argument.fill(argument.kind.cpp_passed, sized=sized))
    return (
        _wrapped(f"Result {call.method.name}(", parameters, ") const {")
        + f"    Count {', '.join(counts)};\n"
        + _wrapped("    return call(", passed, ");")
        + "}\n"
    )


def _forwarded() -> list[Call]:
    """Every operation that has no hand-written export. The other methods choose a back end."""
    operations = [m for m in rust.methods("Kernels") if m.detail and m.name != "name"]
    if stale := table.CALLS.keys() - {method.name for method in operations}:
        raise Unsupported(f"the table has an entry for {min(stale)}, which is no method of Kernels")
    return [
        _plan(method)
        for method in operations
        if not rust.is_hand_written(f"qk_{method.name}")
        and f"Kernels::{method.name}" not in table.NAMES
    ]


def modules() -> list[Module]:
    """A module of exports for each Rust file that has methods to forward."""
    found: dict[Path, Module] = {}
    for call in _forwarded():
        file = call.method.file
        parts = file.relative_to(rust.ROOT / "src").with_suffix("").parts
        feature = rust.feature_of_file(file)
        name = "_".join(parts[1:] if feature else parts).removesuffix("_mod")
        module = found.setdefault(file, Module(name, rust.title(file), feature=feature))
        parameters = ["backend: qk_backend", *(f"{count}: usize" for count in call.counts)]
        parameters += [f"{argument.name}: {argument.kind.c}" for argument in call.arguments]
        export = f"qk_{call.method.name}"
        module.export(_doc(call), export, parameters, "qk_status", _body(call), _row(call))
    return list(found.values())


def cpp_methods(features: tuple[str, ...]) -> str:
    """The C++ methods of these features, less those that a class declares by hand."""
    declared = re.findall(r"Result (\w+)\(", "".join(file.read_text() for file in CPP_CLASSES))
    return "\n".join(
        _cpp_method(call)
        for call in _forwarded()
        if call.method.name not in declared and rust.feature_of_file(call.method.file) in features
    )
