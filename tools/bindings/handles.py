"""The type, limits, destructor and accessors of each handle. Constructors are written by hand."""

from . import prose, rust, table
from .output import Module
from .rust import Item, snake


def _accessor(module: Module, path: str, method: Item) -> None:
    """Exports a method that gives a number or lends a slice, or that rebuilds a model."""
    owner, handle = rust.type_at(path).name, table.HANDLES[path]
    c = f"qk_{snake(owner)}"
    name, this = f"{c}_{method.name}", f"{handle}: *const {c}"
    is_getter = method.detail == "&self" and not method.members

    def doc(note: str) -> str:
        return prose.comment(prose.noted(name, method.doc, note), owner)

    if rust.is_hand_written(name):
        return
    if is_getter and method.type in ("usize", "f64"):
        zero, bits = ("0", " as u64") if method.type == "usize" else ("0.0", ".to_bits()")
        body = (
            "// SAFETY: by the pointer contract, the handle is null or alive.\n"
            f"unsafe {{ required({handle}) }}.map_or({zero}, |handle| handle.0.{method.name}())"
        )
        row = f" {{ c.record({name}(c.any()){bits}) }}"
        module.export(doc(f"Returns 0 if {handle} is NULL."), name, [this], method.type, body, row)
    elif is_getter and method.type.startswith("&["):
        parameters = [f"out: *mut *const {method.type[2:-1]}", "out_count: *mut usize", this]
        body = f"export!(lend(out, out_count, required({handle})?.0.{method.name}()))"
        row = f" {{ borrowed(c, {name}, c.any()) }}"
        note = "out gets the address of an array that the handle owns, and out_count its length."
        if method.name == "parameters":
            note = f"These floats describe the model, and later versions read them too. {note}"
        module.export(doc(note), name, parameters, "qk_status", body, row)
    elif method.name == "from_parameters":
        parameters = ["count: usize", f"out: *mut *mut {c}", "parameters: *const f32"]
        parameters.append("error: *mut qk_error_info")
        build = f"crate::{path}::from_parameters(slice(parameters, count)?).map({c})"
        body = f"export!(error = error, create(out, || {{ {build} }}))"
        note = "parameters has count floats. The model is restored bit for bit. error may be NULL."
        module.export(doc(note), name, parameters, "qk_status", body, None)


def _module(path: str) -> Module:
    declared, handle = rust.type_at(path), table.HANDLES[path]
    c = f"qk_{snake(declared.name)}"
    file, title = f"handle_{snake(declared.name)}", f"Reading and freeing a {c}."
    module = Module(file, title, feature=rust.feature_of_type(path))
    shared = "" if "immutable" in declared.doc else "It is immutable, so threads can share it."
    doc = prose.comment(prose.noted(c, declared.doc, shared), declared.name)
    # A reference to the Rust value is then a handle too, which lets a rig lend its skeleton. The
    # condition always holds. It hides the attribute from cbindgen, so that the type stays opaque.
    layout = '#[cfg_attr(feature = "capi", repr(transparent))]\n'
    module.items.append(f"{doc}{layout}pub struct {c}(pub(crate) crate::{path});\n")
    for limit in rust.limits(declared.name):
        name = prose.c_name(f"{declared.name}::{limit.name}")
        doc = prose.comment(limit.doc, declared.name)
        module.items.append(f"{doc}pub const {name}: u32 = {limit.detail};\n")
    for method in rust.methods(declared.name):
        if rust.feature_of_file(method.file) == module.feature:
            _accessor(module, path, method)
    module.export(
        doc="/// Frees the handle. Passing NULL does nothing.\n",
        name=f"{c}_destroy",
        parameters=[f"{handle}: *mut {c}"],
        result="",
        body="// SAFETY: the caller gives up a handle that this library made.\n"
        f"unsafe {{ destroy({handle}) }}",
        row=f" {{ {c}_destroy(std::ptr::null_mut()) }}",
    )
    return module


def modules() -> list[Module]:
    return [_module(path) for path in table.HANDLES]
