#!/usr/bin/env python3
"""Run the benchmarks and print their ratios as Markdown tables.

A line of benches/comparisons/SUITE.txt sets a contender against its quickest peer:

    operation | elements | contender | peer[, peer...]

A line of benches/comparisons/costs/SUITE.txt measures one case against another:

    what | operation/contender/elements | operation/contender/elements

A name that ends in `@native` or `@novec` is timed in a build with those flags;
everything else is a plain build.
"""

import argparse
import json
import os
import platform
import re
import shutil
import statistics
import subprocess
import sys
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import product
from pathlib import Path

import bench_chart

ROOT = Path(__file__).resolve().parent.parent
BENCHES = ROOT / "benches"
COMPARISONS = BENCHES / "comparisons"
RESULTS = ROOT / "target" / "bench-results"
# Each build's compiler flags, and what Cargo builds with them.
ONLY_KERNELS = "--bench kernels --no-default-features"
BUILDS = {
    "": ("", ""),
    "native": (
        "-C target-cpu=native",
        f"--profile native {ONLY_KERNELS} --features peers",
    ),
    "novec": (
        "-C no-vectorize-loops -C no-vectorize-slp",
        f"--profile novec {ONLY_KERNELS}",
    ),
}
PAGE = ROOT / "docs" / "performance.md"
CHART = ROOT / "docs" / "images" / "speed.svg"
MARK = "<!-- tools/bench.py writes everything below. -->\n"
# Each label's operation and contender. The chart adds a native peer where there is one.
CHARTED = {
    "multiply": ("mul", "fastest"),
    "rotate": ("rotate", "fastest"),
    "nlerp": ("nlerp", "fastest"),
    "slerp": ("slerp", "fastest"),
    "exp": ("exp", "fastest"),
    "log": ("log", "fastest"),
    "log of either sign": ("log_either_sign", "fastest"),
    "multiply on packed xyzw": ("mul", "packed"),
    "slerp on packed xyzw": ("slerp", "packed"),
    "Catmull-Rom": ("catmull_rom", "fastest"),
    "chain IK with limits": ("chain_limited", "fastest"),
    "a crowd on generated clips, 64 joints": ("crowd_frame", "fastest"),
    "a crowd on recorded clips, 31 joints": ("crowd_frame_31_recorded", "fastest"),
    "a crowd on recorded clips, 22 joints": ("crowd_frame_22_recorded", "fastest"),
}
BACKENDS = ["scalar@novec", "scalar", "simd4", "simd8", "fastest8", "fastest"]
C_LAYOUTS = ["c", "c_arrays", "c_packed", "c_fields", "c_doubles", "c_double_fields"]
IN_EACH_LAYOUT = ["mul", "rotate", "nlerp", "slerp"]
# Lengths that end inside a block, each with the next multiple of eight.
RAGGED = {1: 8, 7: 8, 23: 24, 31: 32, 67: 72}
RAGGED_THROUGH_C = [
    *(("mul", name) for name in ("c_plain", "c_plain_arrays", "c_plain_packed")),
    *((op, name) for op in ("mul", "slerp") for name in C_LAYOUTS[:4]),
]
RAGGED_IN_EVERY_KERNEL = [7, 31]
FITS = ["fit_eigenpostures", "fit_joint_models"]
# What the tables of `--full` need from each build, besides the comparisons.
FULL = {
    "": [
        ".*/(scalar|simd4|simd8|fastest8|fastest)/512",
        ".*/fastest/64",
        *(f"{fit}/.*" for fit in FITS),
        *(f"{op}/{name}/512" for op in IN_EACH_LAYOUT for name in C_LAYOUTS),
        *(
            f"{operation}/{name}/({length}|{whole})"
            for operation, name in RAGGED_THROUGH_C
            for length, whole in RAGGED.items()
        ),
        *(f".*/(fastest|packed)/({n}|{RAGGED[n]})" for n in RAGGED_IN_EVERY_KERNEL),
    ],
    "novec": [".*/scalar/512"],
}

Case = tuple[str, str, int]
Times = dict[Case, float]


@dataclass(frozen=True)
class Comparison:
    suite: str
    ours: Case
    others: tuple[Case, ...]
    # Only a cost has words of its own.
    what: str = ""

    def quickest(self, times: Times) -> Case | None:
        """The quickest of the others, if every case was timed."""
        if not all(case in times for case in (self.ours, *self.others)):
            return None
        return min(self.others, key=times.__getitem__)


def read_lines(folder: Path) -> Iterator[tuple[str, list[str]]]:
    for path in sorted(folder.glob("*.txt")):
        for line in path.read_text(encoding="utf-8").splitlines():
            if line.strip() and not line.startswith("#"):
                yield path.stem, [column.strip() for column in line.split("|")]


def parse_case(name: str) -> Case:
    operation, contender, elements = name.split("/")
    return operation, contender, int(elements)


def read_comparisons() -> Iterator[Comparison]:
    for suite, (operation, elements, contender, peers) in read_lines(COMPARISONS):
        names = [contender, *peers.split(",")]
        ours, *others = [(operation, name.strip(), int(elements)) for name in names]
        yield Comparison(suite, ours, tuple(others))
    for suite, (what, case, against) in read_lines(COMPARISONS / "costs"):
        yield Comparison(suite, parse_case(case), (parse_case(against),), what)


def cargo_bench(build: str, arguments: list[str], round_number: int = 0) -> None:
    flags, selection = BUILDS[build]
    home = RESULTS / (build or "plain") / str(round_number)
    environment = {**os.environ, "RUSTFLAGS": flags, "CRITERION_HOME": str(home)}
    if shared := environment.get("QUATKERN_SHARED"):
        # The benchmarks run in their own folder.
        environment["QUATKERN_SHARED"] = str(Path(shared).resolve())
    command = ["cargo", "bench", "--quiet", *selection.split(), *arguments]
    subprocess.run(command, cwd=BENCHES, env=environment, check=True, stdout=sys.stderr)


def pattern_for(build: str, comparisons: list[Comparison], full: bool) -> str:
    """A filter for the cases that the tables need from one build."""
    wanted = set(FULL.get(build, []) if full else [])
    for comparison in comparisons:
        for operation, name, elements in (comparison.ours, *comparison.others):
            contender, _, variant = name.partition("@")
            if variant == build:
                wanted.add(re.escape(f"{operation}/{contender}/{elements}"))
    return f"^({'|'.join(sorted(wanted))})$" if wanted else ""


def read_times() -> Times:
    """Nanoseconds per element in the quickest sample: noise only ever adds time."""
    times: Times = {}
    for path in RESULTS.glob("*/*/*/*/*/new/benchmark.json"):
        build = path.relative_to(RESULTS).parts[0]
        about = json.loads(path.read_text(encoding="utf-8"))
        samples = json.loads(path.with_name("sample.json").read_text(encoding="utf-8"))
        name = about["function_id"] + ("" if build == "plain" else f"@{build}")
        case = (about["group_id"], name, int(about["value_str"]))
        pairs = zip(samples["times"], samples["iters"], strict=True)
        time = min(total / count for total, count in pairs) / case[2]
        times[case] = min(time, times.get(case, time))
    return times


def section(title: str, header: list[str], rows: list[list[str]], key: str = "") -> str:
    """A table under its title and its key, or nothing if none of it was timed."""
    if not rows:
        return ""
    lines = [header, ["---"] * len(header), *rows]
    table = "\n".join("| " + " | ".join(line) + " |" for line in lines)
    return "\n\n".join(filter(None, [f"### {title}", key, table])) + "\n"


def figure(value: float | None) -> str:
    if value is None:
        return ""
    return f"{value:.0f}" if value >= 100 else f"{value:#.3g}"


def peer_table(suite: str, comparisons: list[Comparison], times: Times) -> str:
    rows = []
    for each in comparisons:
        if each.suite == suite and not each.what and (peer := each.quickest(times)):
            operation, contender, elements = each.ours
            ours, theirs = times[each.ours], times[peer]
            both = [contender, figure(ours), peer[1], figure(theirs)]
            rows.append([operation, str(elements), *both, f"{theirs / ours:.2f}"])
    header = ["operation", "elements", "ours", "ns", "against", "ns", "times as fast"]
    return section(f"Against peers: {suite}", header, rows)


def cost_table(comparisons: list[Comparison], times: Times) -> str:
    rows = []
    for each in comparisons:
        if each.what and (other := each.quickest(times)):
            time, against = times[each.ours], times[other]
            case = "/".join(map(str, each.ours))
            ratio = f"{time / against:.2f}"
            rows.append([each.what, case, figure(time), figure(against), ratio])
    header = ["what", "case", "ns", "against, ns", "times as long"]
    return section("What a choice costs", header, rows)


def layout_table(times: Times) -> str:
    rows = [
        [operation, *(figure(times[operation, name, 512]) for name in C_LAYOUTS)]
        for operation in IN_EACH_LAYOUT
        if all((operation, name, 512) in times for name in C_LAYOUTS)
    ]
    header = ["operation", *C_LAYOUTS]
    return section("Layouts through C, at 512 elements", header, rows)


def ragged_call(case: Case, times: Times) -> tuple[float, float]:
    """The time of a whole call, and its ratio to one at the next multiple of eight."""
    operation, name, length = case
    call, whole = times[case] * length, RAGGED[length]
    return call, call / (times[operation, name, whole] * whole)


def ragged_table(times: Times) -> str:
    rows = []
    for operation, name in RAGGED_THROUGH_C:
        if (operation, name, 1) in times:
            calls = [ragged_call((operation, name, n), times) for n in RAGGED]
            cells = [f"{call:.0f} ({ratio:.2f})" for call, ratio in calls]
            rows.append([operation, name, *cells])
    key = (
        "Nanoseconds per call. In brackets, times as long as a call at the next "
        "multiple of 8."
    )
    header = ["operation", "layout", *map(str, RAGGED)]
    return section("Ragged lengths through C", header, rows, key)


def worst_ragged_table(times: Times) -> str:
    rows = []
    for name, length in product(["fastest", "packed"], RAGGED_IN_EVERY_KERNEL):
        cases = [case for case in times if case[1:] == (name, length)]
        if ratios := {case[0]: ragged_call(case, times)[1] for case in cases}:
            worst = max(ratios, key=ratios.__getitem__)
            median = statistics.median(ratios.values())
            lengths = f"{length} ÷ {RAGGED[length]}"
            rows.append([name, lengths, f"{median:.2f}", f"{ratios[worst]:.2f}", worst])
    header = ["layout", "lengths", "median", "worst", "which is"]
    key = "Times as long per call, through Rust."
    return section("Ragged lengths in every element-wise kernel", header, rows, key)


def backend_table(times: Times) -> str:
    rows = []
    for operation in sorted({case[0] for case in times if case[1:] == ("simd4", 512)}):
        row = [times.get((operation, name, 512)) for name in BACKENDS]
        novec, _, simd4, _, eight, fastest = row
        short = times.get((operation, "fastest", 64))
        pairs = [(novec, simd4), (simd4, fastest), (eight, fastest), (short, fastest)]
        ratios = [f"{a / b:.2f}" if a and b else "" for a, b in pairs]
        rows.append([operation, *map(figure, row), *ratios])
    quotients = ["novec ÷ simd4", "simd4 ÷ fastest", "fastest8 ÷ fastest", "64 ÷ 512"]
    header = ["operation", *BACKENDS, *quotients]
    return section("Back ends, at 512 elements", header, rows)


def fit_table(times: Times) -> str:
    fits = sorted(case for case in times if case[0] in FITS)
    rows = [
        [case[0], str(case[2]), figure(times[case] * case[2] / 1e6)] for case in fits
    ]
    return section("Fitting 31 joints", ["operation", "frames", "ms"], rows)


def machine() -> str:
    cpu = platform.processor() or platform.machine()
    if (info := Path("/proc/cpuinfo")).exists():
        about = r"cpu family\s*: (.*)\nmodel\s*: (.*)\nmodel name\s*: (.*)"
        found = re.search(about, info.read_text(encoding="utf-8"))
        cpu = f"{found[3]} (family {found[1]}, model {found[2]})" if found else cpu
    rustc = subprocess.check_output(["rustc", "--version"], text=True).split(" (")[0]
    return f"{cpu}, {platform.system()}, {rustc}"


def report(comparisons: list[Comparison], times: Times) -> str:
    suites = sorted({comparison.suite for comparison in comparisons})
    parts = [
        f"Measured on {machine()}. Times are nanoseconds per element.\n",
        *(peer_table(suite, comparisons, times) for suite in suites),
        cost_table(comparisons, times),
        layout_table(times),
        ragged_table(times),
        worst_ragged_table(times),
        fit_table(times),
        backend_table(times),
    ]
    return "\n".join(filter(None, parts))


def chart(comparisons: list[Comparison], times: Times) -> str:
    bars = {}
    for each in comparisons:
        # Kernels within the cache, and crowds of 1,000.
        charted = not each.what and each.ours[2] in (512, 1000)
        if charted and (peer := each.quickest(times)):
            name, _, build = peer[1].partition("@")
            ratio = times[peer] / times[each.ours]
            bars[each.ours[:2]] = bench_chart.Bar(ratio, name, build == "native")
    groups = {}
    for label, (operation, contender) in CHARTED.items():
        # Native peers are raced on separate arrays, through C.
        through_c = ["c_arrays", "c_plain_arrays"] if contender == "fastest" else []
        names = [contender, *through_c]
        if own := [
            bars[operation, name] for name in names if (operation, name) in bars
        ]:
            groups[label] = own
    return bench_chart.draw(groups)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.formatter_class = argparse.RawDescriptionHelpFormatter
    parser.add_argument("suites", nargs="*", help="comparisons to make; all by default")
    parser.add_argument("--only", default="", help="only operations that match this")
    parser.add_argument(
        "--rounds", type=int, default=1, help="runs to take the best of"
    )
    parser.add_argument("--full", action="store_true", help="all builds and tables")
    parser.add_argument("--build", action="store_true", help="compile, and run nothing")
    parser.add_argument("--reuse", action="store_true", help="report the last run")
    parser.add_argument("--write", action="store_true", help="update the manual")
    options = parser.parse_args()
    if options.write and (options.suites or options.only or not options.full):
        parser.error("--write replaces every table, so it needs all of --full")

    builds = list(BUILDS) if options.full else [""]
    if options.build:
        for build in builds:
            cargo_bench(build, ["--no-run"])
        return
    comparisons = [
        comparison
        for comparison in read_comparisons()
        if comparison.suite in (options.suites or [comparison.suite])
        and re.search(options.only, comparison.ours[0])
    ]
    if not options.reuse:
        shutil.rmtree(RESULTS, ignore_errors=True)
        for round_number, build in product(range(options.rounds), builds):
            if pattern := pattern_for(build, comparisons, options.full):
                cargo_bench(build, ["--", "--quiet", pattern], round_number)
    times = read_times()
    text = report(comparisons, times)
    print(text)
    if options.write:
        introduction = PAGE.read_text(encoding="utf-8").partition(MARK)[0]
        PAGE.write_text(f"{introduction}{MARK}\n{text}", encoding="utf-8")
        CHART.write_text(chart(comparisons, times), encoding="utf-8")


if __name__ == "__main__":
    main()
