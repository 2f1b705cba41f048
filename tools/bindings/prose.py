"""Turns Rust docs into the plain ASCII of the C header."""

import re
import textwrap
from collections.abc import Iterable
from functools import cache

from . import rust, table
from .rust import Unsupported, snake

SYMBOLS = {
    "·": "*",
    "×": "x",
    "−": "-",
    "±": "+-",
    "≥": ">=",
    "≤": "<=",
    "∘": "*",
    "…": "...",
    "½": "1/2",
    "¼": "1/4",
    "¾": "3/4",
    "²": "^2",
    "³": "^3",
    "ᵀ": "^T",
    "°": " degrees",
    "ᵢ": "[i]",
    "ⱼ": "[j]",
    "ₖ": "[k]",
    "₁": "1",
    "₂": "2",
    "√": "sqrt",
    "Σ": "sum",
    "π": "pi",
    "θ": "theta",
    "σ": "sigma",
    "λ": "lambda",
    "ω": "omega",
    "\u0304": "_mean",
}


def constant(choice: str, variant: str) -> str:
    """The C name of a variant of the enumeration with this path."""
    return f"{table.CHOICES[choice]}_{snake(variant).upper()}"


def status(error_kind: str) -> str:
    """The C name of a variant of `ErrorKind`."""
    return f"QK_ERROR_{snake(error_kind).upper()}"


@cache
def _c_names() -> dict[str, str]:
    """The C for each Rust item, by its name or by `Type::member`."""
    names = {}
    for word in [item.name[3:] for item in rust.hand_written() if item.name.startswith("qk_")]:
        names[word] = names[word.title().replace("_", "")] = f"qk_{word}"
    names |= {f"Kernels::{m.name}": f"qk_{m.name}" for m in rust.methods("Kernels")}
    for path in [*table.CHOICES, *table.OPTIONS, *table.HANDLES]:
        name = rust.type_at(path).name
        names[name] = c_name = f"qk_{snake(name)}"
        names |= {f"{name}::{m.name}": f"{c_name}_{m.name}" for m in rust.methods(name)}
        names |= {f"{name}::{m.name}": f"{c_name}_{m.name}".upper() for m in rust.limits(name)}
    for path in table.CHOICES:
        choice = rust.type_at(path)
        names |= {f"{choice.name}::{v.name}": constant(path, v.name) for v in choice.members}
    names |= {f"ErrorKind::{kind.name}": status(kind.name) for kind in rust.error_kinds()}
    return names | table.NAMES


def c_name(path: str, owner: str = "") -> str:
    """The C for a Rust path, in which `Self` is `owner`."""
    *_, parent, last = ["", *path.replace("Self::", f"{owner}::").split("::")]
    names = _c_names()
    if f"{parent}::{last}" in names:
        return names[f"{parent}::{last}"]
    if parent[:1].isupper() and parent in names and last.islower():
        return f"{names[parent]}.{last}"
    if not parent[:1].isupper() and last in names:
        return names[last]
    raise Unsupported(f"the docs name `{path}`; give its C to NAMES in tools/bindings/table.py")


def _plain(text: str, owner: str, choices: Iterable[str]) -> str:
    def link(match: re.Match[str]) -> str:
        words, name = match[1], c_name(match[2] or match[1].strip("`"), owner)
        return name if words.startswith("`") else f"{words} (see {name})"

    def code(match: re.Match[str]) -> str:
        variants = (_c_names().get(f"{choice}::{match[1]}") for choice in [owner, *choices])
        if match[1][0].isupper() and (variant := next(filter(None, variants), None)):
            return variant
        return c_name(match[1], owner) if "::" in match[1] else table.NAMES.get(match[1], match[1])

    text = re.sub(r" ?Start from `[^`]*\.into\(\)`\.", "", text)
    text = re.sub(r"\[(`[^`]+`(?=\])|[^\]]+(?=\]\())\](?:\(([\w:]+)\))?", link, text)
    text = re.sub(r"`([^`]+)`", code, text)
    text = re.sub(r"(?<!\S)\*(\w[^*]*\w)\*", r"\1", text)
    text = re.sub(r"\b([a-z]+[ᵢⱼ]?)\*(?=[·:),])", r"conj(\1)", text)
    text = re.sub(r"√(\w+)", r"√(\1)", text)
    text = re.sub(r"(?<=\d)(?=[πθσλω])", "*", text).translate(str.maketrans(SYMBOLS))
    if not text.isascii() or "*/" in text:
        raise Unsupported(
            f"reword this for C, or add to SYMBOLS in tools/bindings/prose.py: {text}"
        )
    return text


def comment(doc: str, owner: str = "", choices: Iterable[str] = (), indent: int = 0) -> str:
    """A doc comment for cbindgen. A bare variant is looked up in `owner`, and then in `choices`."""
    doc = re.sub(r"^```\n.*?^```$", "", doc, flags=re.DOTALL | re.MULTILINE)
    paragraphs = []
    for paragraph in filter(None, map(str.strip, doc.split("\n\n"))):
        if paragraph.startswith(("|", "- ", "```")):
            lines = [line for line in paragraph.splitlines() if not line.startswith("```")]
            paragraphs.append("\n".join(_plain(line, owner, choices) for line in lines))
        else:
            text = _plain(" ".join(paragraph.split()), owner, choices)
            paragraphs.append(textwrap.fill(text, 96 - indent, break_on_hyphens=False))
    return "".join(f"/// {line}".rstrip() + "\n" for line in "\n\n".join(paragraphs).splitlines())


def noted(name: str, doc: str, *notes: str) -> str:
    """The Rust docs of the item with this C name, and a paragraph of what only C needs."""
    return f"{doc}\n\n{' '.join([table.NOTES.get(name, ''), *notes])}"


def listed(names: list[str]) -> str:
    """`a, b and c`."""
    return " and ".join(filter(None, [", ".join(names[:-1]), names[-1]]))
