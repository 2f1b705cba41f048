"""The calls on plain pointers: three forms of each common kernel, for short batches."""

from . import prose, rust
from .output import Module
from .rust import Item, Unsupported

KERNELS = ("mul", "rotate", "normalize", "nlerp", "nlerp_blow", "slerp", "exp", "log")

# The ending of each form's name, its constructor in src/ffi/check/plain.rs, and what it takes.
LAYOUTS = {
    "xyzw": ("packed", "packed arrays: quaternions as x, y, z, w, and vectors as x, y, z"),
    "blocks": ("blocks", "SoA blocks of 8 values: eight x, then eight y, and so on"),
    "arrays": ("arrays", "an array of count floats for each component, in the order x, y, z, w"),
}
COMPONENTS = {"Quat": 4, "Vec3": 3}


def _value_of(parameter: Item) -> str:
    """`Quat` for `impl Input<Quat>`."""
    value = parameter.type.partition("<")[2].rstrip(">")
    if value not in (*COMPONENTS, "f32"):
        raise Unsupported(f"{parameter.name} is a {parameter.type}, which has no plain pointer")
    return value


def _export(module: Module, method: Item, ending: str) -> None:
    constructor, takes = LAYOUTS[ending]
    parameters, checks, cells, arrays = ["backend: qk_backend", "count: usize"], [], [], []
    for parameter in method.members:
        name, value = parameter.name, _value_of(parameter)
        if value == "f32":
            parameters.append(f"{name}: f32")
            cells.append("{c.number(0.0, 1.0)}")
            continue
        is_output = parameter.type.startswith("impl Output")
        pointer = "*mut f32" if is_output else "*const f32"
        if ending == "arrays":
            pointer = f"*const {pointer}"
            arrays.append(f"[{name}; {COMPONENTS[value]}]")
        parameters.append(f"{name}: {pointer}")
        passed = f"{name}.cast()" if is_output and ending == "arrays" else name
        view = "view_mut" if is_output else "view"
        checks.append(f"let {name} = Plain::<{value}>::{constructor}({passed}).{view}(count)?;")
        cells.append(f"{{c.{constructor}({COMPONENTS[value]}, {str(is_output).lower()}).cast()}}")

    doc = prose.comment(f"qk_{method.name} on {takes}.")
    if arrays:
        doc += f"/// cbindgen:ptrs-as-arrays=[{', '.join(arrays)}]\n"
    names = ", ".join(parameter.name for parameter in method.members)
    lines = ["let kernels = kernels_for(backend)?;", "if count == 0 {\nreturn Ok(());\n}", *checks]
    body = "export!({\n" + "\n".join([*lines, f"kernels.{method.name}({names})"]) + "\n})"
    row = f"(backend, count, {', '.join(cells)})"
    module.export(doc, f"qk_{method.name}_{ending}", parameters, "qk_status", body, row)


def module() -> Module:
    title = "The commonest kernels on plain pointers, which is quicker for short batches."
    made, methods = Module("plain_pointers", title), {m.name: m for m in rust.methods("Kernels")}
    for kernel in KERNELS:
        for ending in LAYOUTS:
            _export(made, methods[kernel], ending)
    return made


def cpp_function(kernel: str) -> str:
    """What a C++ method calls: the export, or for these kernels whichever form suits the views."""
    forms = [f"qk_{kernel}", *(f"qk_{kernel}_{ending}" for ending in LAYOUTS)]
    return f"detail::ByLayout<{', '.join(forms)}>{{}}" if kernel in KERNELS else forms[0]
