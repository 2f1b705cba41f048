#!/usr/bin/env python3
"""Records the C ABI in tools/abi.txt, or checks that nothing recorded there has changed.

Additions pass the check, and so do new fields at the end of a struct that starts with `size`.
Sizes and offsets are those of 64-bit targets.
"""

import argparse
import sys
import tempfile
from pathlib import Path

import c_api

RECORD = c_api.ROOT / "tools" / "abi.txt"
PREAMBLE = "# The C ABI on 64-bit targets. `python3 tools/abi.py` rewrites this file.\n"


def evaluate(expressions: list[str]) -> dict[str, str]:
    """The values of integer or floating-point C expressions over the header."""
    prints = "".join(f'printf("%.20Lg\\n", (long double)({e}));\n' for e in expressions)
    with tempfile.TemporaryDirectory() as folder:
        source, program = Path(folder, "values.c"), Path(folder, "values")
        source.write_text(f"#include <stdio.h>\nint main(void) {{\n{prints}}}\n")
        c_api.output_of("clang", "-include", c_api.HEADER, source, "-o", program)
        return dict(zip(expressions, c_api.output_of(program).split(), strict=True))


def describe(api: c_api.Api) -> dict[str, str]:
    constants = [name for name in api.constants if not name.startswith("QK_VERSION")]
    value = evaluate(
        constants
        + [f"sizeof({name})" for name in api.structs]
        + [f"offsetof({name}, {f.name})" for name, fields in api.structs.items() for f in fields]
    )
    facts = {f"constant {name}": value[name] for name in constants}
    facts |= {f"type {name}": target for name, target in api.aliases.items()}
    for name, fields in api.structs.items():
        kind = "least size" if fields[0].name == "size" else "size"
        facts[f"{kind} {name}"] = value[f"sizeof({name})"]
        for field in fields:
            offset = value[f"offsetof({name}, {field.name})"]
            facts[f"field {name}.{field.name}"] = f"{field.type} at {offset}"
    for function in api.functions:
        types = ", ".join(parameter.type for parameter in function.parameters)
        kind = "inline" if function.inline else "symbol"
        facts[f"{kind} {function.name}"] = f"{function.result} ({types})"
    return facts


def breaks(facts: dict[str, str]) -> list[str]:
    faults = []
    for line in RECORD.read_text().removeprefix(PREAMBLE).splitlines():
        item, _, recorded = line.partition(": ")
        now = facts.get(item)
        if now is None:
            faults.append(f"{item} is gone")
        elif now != recorded and not (item.startswith("least ") and int(now) > int(recorded)):
            faults.append(f"{item} was {recorded}, and is now {now}")
    return faults


def mismatches(api: c_api.Api, archive: Path) -> list[str]:
    declared = {function.name for function in api.functions if not function.inline}
    listing = c_api.output_of("nm", "--extern-only", "--defined-only", "--just-symbols", archive)
    exported = set(listing.split())
    return [f"{name} is declared but not exported" for name in sorted(declared - exported)] + [
        f"{name} is exported but not declared" for name in sorted(exported - declared)
    ]


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--check", action="store_true", help="compare instead of writing")
    parser.add_argument("--archive", type=Path, help="a sealed archive to compare with the header")
    arguments = parser.parse_args()
    api = c_api.read()
    facts = describe(api)
    faults = mismatches(api, arguments.archive) if arguments.archive else []
    if arguments.check:
        faults += breaks(facts)
    elif not arguments.archive:
        RECORD.write_text(PREAMBLE + "".join(f"{k}: {v}\n" for k, v in sorted(facts.items())))
    for fault in faults:
        print(f"ABI: {fault}", file=sys.stderr)
    return 1 if faults else 0


if __name__ == "__main__":
    sys.exit(main())
