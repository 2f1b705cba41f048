#!/usr/bin/env python3
"""Fails if AVX2 or AVX-512 code in a program calls an intrinsic or a small function out of line.

That still gives the right results, so no test notices, but it can cost many times the speed.
The program must have its symbols. Calls that panic, allocate or move memory are expected.
"""

import argparse
import re
import subprocess
import sys
from collections import Counter

HOT = "call_with_avx"
FOREIGN = re.compile(r"<?&?(mut )?(core|wide|safe_arch|bytemuck)::|<?\[| as core::")
EXPECTED = re.compile(r"panic|_fail|went_wrong|drop_in_place|::fmt::")


def lines_of(*command: str) -> list[str]:
    return subprocess.check_output(command, text=True).splitlines()


def callees(program: str) -> Counter[str]:
    """The functions that AVX code refers to, directly or through the offset table."""
    names = {}
    for line in lines_of("nm", "--demangle", "--defined-only", program):
        address, kind, name = line.split(maxsplit=2)
        if kind in "tT":
            names[int(address, 16)] = name
    if not any(HOT in name for name in names.values()):
        sys.exit(f"{program} has no AVX functions, or no symbols")
    for line in lines_of("readelf", "--relocs", "--wide", program):
        if found := re.match(r"(\w+) .*_RELATIVE +(\w+)$", line):
            names.setdefault(int(found[1], 16), names.get(int(found[2], 16), ""))
    called: Counter[str] = Counter()
    is_hot = False
    for line in lines_of("objdump", "--disassemble", "--no-show-raw-insn", program):
        if line.endswith(">:"):
            is_hot = HOT in line
        elif is_hot and (found := re.search(r"(?:call +|# )([0-9a-f]+) <", line)):
            called[names.get(int(found[1], 16), "")] += 1
    return called


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("program")
    faults = [
        f"{count} calls of {name}"
        for name, count in callees(parser.parse_args().program).items()
        if FOREIGN.search(name) and not EXPECTED.search(name) and HOT not in name
    ]
    if faults:
        sys.exit("\n".join(faults))


if __name__ == "__main__":
    main()
