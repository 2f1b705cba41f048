"""How an argument of each Rust type crosses to C, to C++ and into tests/c_abi."""

from dataclasses import dataclass, replace
from functools import cache

from . import rust, table
from .rust import snake


@dataclass(frozen=True)
class Kind:
    """In the templates, `{name}` is the argument and `{size}` its counts."""

    # Its C type, as Rust spells it, and any parameters that follow it.
    c: str
    # The expression that checks the C value and gives the Rust one; empty if it needs no check.
    check: str
    # The C++ parameter's type, and what passes it on. `{sized}` makes the counts agree with it.
    cpp: str
    cpp_passed: str = "{name}"
    # Its place in a test row, where `{any}` is a value of its type and size; empty for none.
    row: str = "{any}"
    # How many counts it takes.
    rank: int = 0
    # How C leaves it out, "omitted" or "NULL", and its default in C++; empty if it is required.
    absent: str = ""
    cpp_default: str = ""
    # Whether the Rust method takes it by reference.
    borrowed: bool = False


NUMBERS = {"f32": "float", "f64": "double", "u32": "uint32_t", "u64": "uint64_t", "usize": "size_t"}
# A value's view and grid, in C++. The C names follow from them.
VALUES = {
    "Quat": ("Quats", "QuatGrid"),
    "Vec3": ("Vec3s", "Vec3Grid"),
    "f32": ("Floats", "FloatGrid"),
}
MATRICES = {"Mat3": "3, 3", "Mat3x4": "3, 4", "Mat4": "4, 4"}

ERROR = Kind("*mut qk_error_info", "", "qk_error_info *", absent="NULL", cpp_default="nullptr")


def _view(cpp: str, rank: int) -> Kind:
    c, verb = f"qk_{snake(cpp.partition('<')[0])}", "view" if rank == 1 else "grid"
    return Kind(c, f"{{name}}.{verb}({{size}})?", cpp, "{sized}", rank=rank)


def _optional(kind: Kind, check: str) -> Kind:
    row = f"c.optional({kind.row})"
    return replace(kind, check=check, row=row, absent="omitted", cpp_default="{}")


def _views() -> dict[str, Kind]:
    kinds = {}
    for mut, trait in [("", "Input"), ("Mut", "Output")]:
        for value, (view, grid) in VALUES.items():
            kinds[f"impl {trait}<{value}>"] = kinds[view + mut] = _view(view + mut, 1)
            kinds[f"Grid{mut}<{value}>"] = _view(grid + mut, 2)
        for value, shape in MATRICES.items():
            matrices = _view(f"Matrices{mut}<{shape}>", 1)
            row = "{any}" if value == "Mat3" else f"c.all(Matrices({shape}))"
            kinds[f"impl {trait}<{value}>"] = replace(matrices, row=row)
        kinds[f"Transforms{mut}"] = _view(f"Transforms{mut}", 1)
        kinds[f"Poses{mut}"] = _view(f"Poses{mut}", 2)
    kinds["impl Input<f32>"] = replace(kinds["Floats"], cpp="const Numbers &")
    return kinds | {
        f"Option<{name}>": _optional(kind, kind.check.replace(".", ".optional_"))
        for name, kind in kinds.items()
    }


def _structs() -> dict[str, Kind]:
    """A C struct stands for the Rust type that its `checked` method makes of it."""
    ranks = {}
    for method in rust.hand_written():
        if method.name == "checked" and method.owner.startswith("qk_"):
            name = method.type.removeprefix("Result<").rstrip(">").partition("<")[0]
            ranks[method.owner, name] = sum(size.type == "usize" for size in method.members)
    for options in map(rust.type_at, table.OPTIONS):
        has_views = any(field.type in _views() for field in options.members)
        ranks[f"qk_{snake(options.name)}", options.name] = int(has_views)
    layer = "".join(file.read_text() for file in (rust.ROOT / "include/quatkern").glob("*.hpp"))
    kinds = {}
    for (c, name), rank in ranks.items():
        kinds[name] = Kind(c, "{name}.checked({size})?", name, "{sized}", rank=rank)
        check = "read_struct({name})?.checked({size})?"
        kind = Kind(f"*const {c}", check, f"const {c} *", rank=rank, borrowed=True)
        if name.endswith("Options"):
            check = check.replace("read_struct", "read_options")
            kind = replace(kind, check=check, absent="NULL", cpp_default="nullptr")
        if f"struct {name} " in layer:
            passed = "{size}(detail::by_pointer({name}.view()))"
            default = "{}" if kind.absent else ""
            kind = replace(kind, cpp=f"const {name} &", cpp_passed=passed, cpp_default=default)
        kinds[f"&{name}"] = kind
    return kinds


@cache
def _kinds() -> dict[str, Kind]:
    kinds = _views() | _structs()
    for number, cpp in NUMBERS.items():
        row = {"f32": "c.number(0.0, 1.0)", "u64": "c.seed()"}.get(number, "")
        kinds[number] = Kind(number, "", cpp, row=row)
    for choice in map(rust.type_at, table.CHOICES):
        c, row = f"qk_{snake(choice.name)}", f"c.integer(0..{len(choice.members)})"
        kinds[choice.name] = Kind(c, "choice({name})?", c, row=row)
    for handle in map(rust.type_at, table.HANDLES):
        c, cpp = f"*const qk_{snake(handle.name)}", f"const {handle.name} &"
        kinds[f"&{handle.name}"] = Kind(c, "&required({name})?.0", cpp, "{name}.get()")
        check = "optional_handle({name})?.map(|handle| &handle.0)"
        kinds[f"Option<&{handle.name}>"] = Kind(
            c, check, c.removeprefix("*") + " *", row="c.optional({any})", absent="NULL"
        )
    kinds["AffineGridMut"] = Kind(
        c="qk_matrix_grid_mut, shape: qk_matrix_shape",
        check="{name}.affine(shape, {size})?",
        cpp="AffineGridMut",
        cpp_passed="{sized}, {name}.shape",
        row="",
        rank=2,
    )
    kinds["&mut [u8]"] = Kind(
        c="*mut c_void, scratch_size: usize",
        check="checked_scratch({name}, scratch_size, joint_count, 0)?",
        cpp="Scratch",
        cpp_passed="{name}.memory, {name}.size",
        row="",
    )
    return kinds


def kind_of(member: rust.Item) -> Kind | None:
    """Numbers that are called `weights` may be omitted, for 1."""
    kind = _kinds().get(member.type)
    if kind and member.name == "weights" and kind.c in ("qk_floats", "qk_float_grid"):
        return _optional(kind, "{name}.weights({size})?")
    return kind
