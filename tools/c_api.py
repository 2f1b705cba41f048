"""What include/quatkern.h declares, as clang reads it."""

import json
import subprocess
from dataclasses import dataclass
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parent.parent
HEADER = ROOT / "include" / "quatkern.h"


@dataclass(frozen=True)
class Variable:
    """A parameter or a field."""

    name: str
    type: str


@dataclass(frozen=True)
class Function:
    name: str
    result: str
    parameters: list[Variable]
    inline: bool


@dataclass(frozen=True)
class Api:
    functions: list[Function]
    structs: dict[str, list[Variable]]
    aliases: dict[str, str]
    constants: list[str]


def output_of(*command: str | Path) -> str:
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout


def _spelling(node: dict[str, Any]) -> str:
    return str(node["type"]["qualType"]).replace("struct ", "").replace("_Bool", "bool")


def _children(node: dict[str, Any], kind: str) -> list[Variable]:
    inner = node.get("inner", [])
    return [Variable(child["name"], _spelling(child)) for child in inner if child["kind"] == kind]


def read() -> Api:
    tree = json.loads(output_of("clang", "-fsyntax-only", "-Xclang", "-ast-dump=json", HEADER))
    macros = [line.split()[1:] for line in output_of("clang", "-E", "-dM", HEADER).splitlines()]
    constants = [m[0] for m in macros if m[0].startswith("QK_") and "(" not in m[0] and m[1:]]
    api = Api([], {}, {}, sorted(constants))
    nodes: list[dict[str, Any]] = tree["inner"]
    for node, following in zip(nodes, [*nodes[1:], {}], strict=True):
        # In `typedef struct { … } name`, the struct has no name, and the typedef follows it.
        is_anonymous = node["kind"] == "RecordDecl" and "name" not in node
        name = (following if is_anonymous else node).get("name", "")
        if not name.startswith("qk_"):
            continue
        if node["kind"] == "FunctionDecl":
            result = _spelling(node).partition("(")[0].strip()
            parameters = _children(node, "ParmVarDecl")
            api.functions.append(Function(name, result, parameters, node.get("inline", False)))
        elif node["kind"] == "RecordDecl" and node.get("completeDefinition"):
            api.structs[name] = _children(node, "FieldDecl")
        elif node["kind"] == "TypedefDecl" and _spelling(node) != name:
            api.aliases[name] = _spelling(node)
    return api
