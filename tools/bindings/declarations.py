"""Enumerations, statuses, the `_mut` twins of views, and the C++ overloads for them."""

import re

from . import prose, rust, table
from .output import Module, by_feature, c_struct
from .rust import Unsupported, snake


def choices() -> list[Module]:
    items = []
    for path in table.CHOICES:
        choice = rust.type_at(path)
        if any(variant.type for variant in choice.members):
            raise Unsupported(f"{path} has data or values: write its constants in src/ffi")
        c = f"qk_{snake(choice.name)}"
        constants = [prose.constant(path, variant.name) for variant in choice.members]
        doc = f"{choice.doc}\n\nIts values run from {constants[0]} to {constants[-1]}."
        item = f"{prose.comment(doc, choice.name)}pub type {c} = u32;\n"
        for value, (name, variant) in enumerate(zip(constants, choice.members, strict=True)):
            item += prose.comment(prose.noted(name, variant.doc), choice.name)
            item += f"pub const {name}: {c} = {value};\n"
        variants = ", ".join(f"Self::{variant.name}" for variant in choice.members)
        item += f"\nimpl Choice for crate::{path} {{\nconst ALL: &[Self] = &[{variants}];\n}}\n"
        items.append((rust.feature_of_type(path), item))
    return by_feature("choices", "Enumerations, which cross the boundary as integers.", items)


def statuses() -> Module:
    module = Module("statuses", "The status of each error.")
    for kind in rust.error_kinds():
        doc = prose.comment(f'"{kind.doc}"')
        name = prose.status(kind.name)
        module.items.append(f"{doc}pub const {name}: qk_status = {kind.type};\n")
    return module


def twins() -> Module:
    module = Module("twins", "Views to write.")
    for name in table.TWINS:
        view = rust.c_structs()[name]
        doc = f"/// {view.doc.partition(' to read')[0]} to write. The fields are as in {name}.\n"
        fields = []
        for field in view.members:
            mutable = field.type.replace("*const", "*mut") + "_mut" * (field.type in table.TWINS)
            fields.append(f"pub {field.name}: {mutable},\n")
        module.items.append(c_struct(doc, f"{name}_mut", fields, "Clone, Copy, Debug, Default"))
    return module


# For each ending of a helper's name in src/ffi/header, the overload that calls it.
OVERLOADS = {
    "const": "inline {0} readable({0}_mut v) {{ return {0}_const(v); }}",
    "start_at": "inline qk_status start_at({0} &v, size_t i, Overload) "
    "{{ return {0}_start_at(&v, i); }}",
    "from_row": "inline {0} from_row({0} g, size_t i) {{ return {0}_from_row(g, i); }}",
    "real_first": "inline {0} real_first({0} q) {{ return {0}_real_first(q); }}",
}
# The overloads for a grid, {0}, whose rows are the view {1}.
GRID_OVERLOADS = [
    "inline {0} readable({0}_mut g) {{ return {{readable(g.row), g.outer_stride}}; }}",
    "inline {0} stack({1} v, size_t bytes) {{ return {{v, bytes}}; }}",
    "inline {0}_mut stack({1}_mut v, size_t bytes) {{ return {{v, bytes}}; }}",
]


def _overloads_of(*templates: str) -> list[list[str]]:
    """One C++ name for each family of C helpers, so that templates can call them."""
    helpers = rust.header_helpers(*templates)
    groups = []
    for ending, overload in OVERLOADS.items():
        views = re.findall(rf"^static inline \w+ (\w+)_{ending}\(", helpers, re.MULTILINE)
        groups.append([overload.format(view) for view in sorted(set(views))])
    return groups


def _paragraphs(groups: list[list[str]]) -> str:
    return "\n".join("".join(f"{line}\n" for line in group) for group in groups if group)


def cpp_animation_overloads() -> str:
    return _paragraphs(_overloads_of("animation"))


def cpp_view_overloads() -> str:
    groups = _overloads_of("helpers", "poses", "views")
    for grid in table.TWINS:
        row = rust.c_structs()[grid].members[0]
        if row.name == "row":
            groups.append([overload.format(grid, row.type) for overload in GRID_OVERLOADS])
    return _paragraphs(groups)
