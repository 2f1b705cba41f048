"""The C form of each options struct in the table, and the `_init` call of every one."""

from dataclasses import dataclass

from . import prose, rust, table
from .kinds import NUMBERS, kind_of
from .output import Module, by_feature, c_struct
from .rust import Item, Unsupported, snake


@dataclass(frozen=True)
class Field:
    c: str
    # The expression for its default, in terms of the Rust options `defaults`.
    default: str
    # The expression for its Rust value, in terms of the C struct `self`.
    checked: str
    doc: str


RESERVED = Field("u32", "0", "", "Must be 0.")
# Fields that keep their place in a C struct, and mean nothing.
IGNORED = {"normalize_keys": Field("u32", "0", "", "Ignored: keys are always normalised.")}


def _field(owner: str, member: Item) -> Field:
    ours, theirs = f"self.{member.name}", f"defaults.{member.name}"
    if member.type == "bool":
        checked = f"choose({ours}, &[false, true])?"
        return Field("u32", f"{theirs}.into()", checked, f"{member.doc} It is 0 or 1.")
    if member.type in NUMBERS:
        return Field(member.type, theirs, ours, member.doc)
    kind = kind_of(member)
    checked = kind.check.format(name=ours, size="count") if kind else ""
    if kind and checked.startswith("choice"):
        return Field(kind.c, f"{theirs} as u32", checked, member.doc)
    if kind and kind.absent and kind.rank < 2:
        return Field(
            kind.c, "Default::default()", checked, f"{member.doc} It may be {kind.absent}."
        )
    raise Unsupported(
        f"{owner}.{member.name} is a {member.type}: write the struct in src/ffi"
    )


def _struct(path: str) -> str:
    declared, entry = rust.type_at(path), table.OPTIONS[path]
    c, choices = f"qk_{snake(declared.name)}", [member.type for member in declared.members]
    fields = {member.name: _field(declared.name, member) for member in declared.members}
    if missing := fields.keys() - set(entry.layout or fields):
        raise Unsupported(f"add {min(missing)} to the end of the layout of {path} in the table")
    layout = {name: (IGNORED | fields).get(name, RESERVED) for name in entry.layout or fields}

    lines = ["pub size: u32,\n"]
    for name, field in layout.items():
        lines.append(
            f"{prose.comment(field.doc, declared.name, choices, 4)}pub {name}: {field.c},\n"
        )
    doc = prose.comment(prose.noted(c, declared.doc), declared.name)
    defaults = ", ".join(f"{name}: {field.default}" for name, field in layout.items())
    last = list(layout)[-1]

    checks = ", ".join(f"{name}: {field.checked}" for name, field in fields.items())
    value = f"Ok(crate::{path} {{ {checks} }})"
    count = ", count: usize" if "(count)" in value else ""
    signature = f"pub(crate) fn checked(&self) -> Result<crate::{path}>"
    if any(member.type.startswith("Option<") for member in declared.members):
        signature = (
            "/// # Safety\n"
            "/// Every pointer in `self` keeps the [pointer contract](crate::ffi) for `'a`.\n"
            f"pub(crate) unsafe fn checked<'a>(&self{count}) -> Result<crate::{path}<'a>>"
        )
        value = f"// SAFETY: each view and handle keeps the pointer contract.\nunsafe {{ {value} }}"
    for name in sorted(layout.keys() - fields.keys() - IGNORED.keys()):
        value = f"ErrorKind::InvalidOption.unless(self.{name} == 0)?;\n{value}"

    return f"""{c_struct(doc, c, lines, "Clone, Copy, Debug")}
growable!({c});

const _: () = assert!(
    size_of::<{c}>() == core::mem::offset_of!({c}, {last}) + size_of::<{layout[last].c}>(),
    "it ends in padding: add `reserved` to its layout",
);

impl Default for {c} {{
    fn default() -> Self {{
        let defaults = crate::{path}::default();
        Self {{ size: size_of::<Self>() as u32, {defaults} }}
    }}
}}

impl {c} {{
    {signature} {{
        {value}
    }}
}}
"""
def modules() -> list[Module]:
    """The `_init` calls have files of their own, since they serve hand-written structs too."""
    structs = [(rust.feature_of_type(path), _struct(path)) for path in table.OPTIONS]
    features = {
        f"qk_{snake(rust.type_at(path).name)}": rust.feature_of_type(path) for path in table.OPTIONS
    }
    for c, struct in rust.c_structs().items():
        if c.endswith("_options"):
            features[c] = rust.feature_of_file(struct.file)
    defaults: dict[str, Module] = {}
    for c, feature in sorted(features.items()):
        empty = Module("defaults", "The defaults of options.", feature=feature)
        defaults.setdefault(feature, empty).export(
            doc="/// Fills options with the defaults. Pass sizeof *options as size.\n",
            name=f"{c}_init",
            parameters=[f"options: *mut {c}", "size: u32"],
            result="qk_status",
            body="export!(init_options(options, size))",
            row=f" {{ init(c, {c}_init) }}",
        )
    return [*by_feature("options", "Option structs.", structs), *defaults.values()]
