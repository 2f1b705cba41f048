#!/usr/bin/env python3
"""Run the benchmarks and print their ratios as Markdown tables.

A line of benches/targets/*.txt is

    operation | elements | contender | peer[, peer...] | target

and asks that the quickest of the peers take at least `target` times as long as the
contender. A target of `-` only reports the ratio. A name that ends in `@native` or
`@novec` is timed in a build with those flags; everything else is a plain build.
"""

import argparse
import json
import os
import platform
import re
import shutil
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
BENCHES = ROOT / "benches"
RESULTS = ROOT / "target" / "bench-results"
FLAGS = {
    "": "",
    "native": "-C target-cpu=native",
    "novec": "-C no-vectorize-loops -C no-vectorize-slp",
}
PAGE = ROOT / "docs" / "performance.md"
CHART = ROOT / "docs" / "images" / "speed.svg"
MARK = "<!-- tools/bench.py writes everything below. -->\n"
CHARTED = [
    ("multiply, against ultraviolet", "mul", "fastest", "ultraviolet", 512),
    ("nlerp, against ultraviolet", "nlerp", "fastest", "ultraviolet", 512),
    ("slerp, against ultraviolet", "slerp", "fastest", "ultraviolet", 512),
    ("exp, against ultraviolet", "exp", "fastest", "ultraviolet", 512),
    ("log, against ultraviolet", "log", "fastest", "ultraviolet", 512),
    ("multiply on packed xyzw, against glam", "mul", "packed", "glam", 512),
    ("slerp on packed xyzw, against glam", "slerp", "packed", "glam", 512),
    ("Catmull-Rom, against glam", "catmull_rom", "fastest", "glam", 512),
    (
        "a frame of 1,000 characters, against glam",
        "crowd_frame",
        "fastest",
        "glam",
        1000,
    ),
    ("chain IK with limits, against glam", "chain_limited", "fastest", "glam", 512),
    (
        "Blow's normaliser, against a square root",
        "normalize_blow",
        "fastest",
        "sqrt",
        512,
    ),
]
BACKENDS = ["scalar@novec", "scalar", "simd4", "simd8", "fastest"]

Case = tuple[str, str, int]
Times = dict[Case, float]


@dataclass(frozen=True)
class Target:
    suite: str
    operation: str
    elements: int
    contender: str
    peers: tuple[str, ...]
    ratio: float | None

    def cases(self) -> list[Case]:
        names = (self.contender, *self.peers)
        return [(self.operation, name, self.elements) for name in names]


def read_targets() -> list[Target]:
    targets = []
    for path in sorted((BENCHES / "targets").glob("*.txt")):
        for line in path.read_text(encoding="utf-8").splitlines():
            if not line.strip() or line.startswith("#"):
                continue
            operation, elements, ours, peers, ratio = map(str.strip, line.split("|"))
            names = tuple(map(str.strip, peers.split(",")))
            wanted = None if ratio == "-" else float(ratio)
            targets.append(
                Target(path.stem, operation, int(elements), ours, names, wanted)
            )
    return targets


def run(build: str, suites: list[str], pattern: str, round_number: int) -> None:
    home = RESULTS / (build or "plain") / str(round_number)
    environment = {**os.environ, "RUSTFLAGS": FLAGS[build], "CRITERION_HOME": str(home)}
    if shared := environment.get("QUATKERN_SHARED"):
        # The benchmarks run in their own folder.
        environment["QUATKERN_SHARED"] = str(Path(shared).resolve())
    command = ["cargo", "bench", "--quiet"]
    if build:
        # These builds time only the kernels' benchmark, which needs no fitting.
        folder = BENCHES / "target" / build
        command += ["--target-dir", str(folder), "--no-default-features"]
        suites = [suite for suite in suites if suite == "kernels"]
        if not suites:
            return
    for suite in suites:
        command += ["--bench", suite]
    command += ["--", "--quiet", pattern]
    subprocess.run(command, cwd=BENCHES, env=environment, check=True, stdout=sys.stderr)


def pattern_for(build: str, targets: list[Target], every_backend: bool) -> str:
    """A filter for the cases that the tables need from one build."""
    wanted = set()
    for operation, name, elements in (c for t in targets for c in t.cases()):
        contender, _, variant = name.partition("@")
        if variant == build:
            wanted.add(re.escape(f"{operation}/{contender}/{elements}"))
    if every_backend and build == "novec":
        wanted.add(".*/scalar/512")
    if every_backend and not build:
        wanted |= {".*/(scalar|simd4|simd8|fastest)/512", ".*/fastest/64"}
        wanted.add("fit_.*")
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


def table(header: list[str], rows: list[list[str]]) -> str:
    lines = [header, ["---"] * len(header), *rows]
    return "\n".join("| " + " | ".join(line) + " |" for line in lines) + "\n"


def figure(value: float | None) -> str:
    if value is None:
        return ""
    return f"{value:.0f}" if value >= 100 else f"{value:#.3g}"


def compare(target: Target, times: Times) -> tuple[str, float, float] | None:
    """The quickest peer, its time and the contender's, if all were timed."""
    ours, *peers = target.cases()
    if not all(case in times for case in target.cases()):
        return None
    peer = min(peers, key=times.__getitem__)
    return peer[1], times[peer], times[ours]


def ratio_table(targets: list[Target], times: Times) -> str:
    rows = []
    for target in targets:
        if compared := compare(target, times):
            peer, theirs, ours = compared
            goal = ""
            if target.ratio is not None:
                missed = theirs / ours < target.ratio
                goal = f"{target.ratio:g}" + (" (missed)" if missed else "")
            case = [target.operation, str(target.elements), target.contender]
            ratio = f"{theirs / ours:.2f}"
            rows.append([*case, figure(ours), peer, figure(theirs), ratio, goal])
    header = ["operation", "elements", "ours", "ns", "against", "ns", "ratio", "target"]
    return table(header, rows)


def backend_table(times: Times) -> str:
    rows = []
    for operation in sorted({case[0] for case in times if case[1:] == ("simd4", 512)}):
        row = [times.get((operation, name, 512)) for name in BACKENDS]
        novec, _, simd4, simd8, fastest = row
        short = times.get((operation, "fastest", 64))
        pairs = [(novec, simd4), (simd4, fastest), (simd8, fastest), (short, fastest)]
        ratios = [f"{a / b:.2f}" if a and b else "" for a, b in pairs]
        rows.append([operation, *map(figure, row), *ratios])
    quotients = ["novec ÷ simd4", "simd4 ÷ fastest", "simd8 ÷ fastest", "64 ÷ 512"]
    return table(["operation", *BACKENDS, *quotients], rows)


def fit_table(times: Times) -> str:
    fits = sorted(case for case in times if case[0].startswith("fit_"))
    rows = [
        [case[0], str(case[2]), figure(times[case] * case[2] / 1e6)] for case in fits
    ]
    return table(["operation", "frames", "ms"], rows)


def machine() -> str:
    cpu = platform.processor() or platform.machine()
    if (info := Path("/proc/cpuinfo")).exists():
        about = r"cpu family\s*: (.*)\nmodel\s*: (.*)\nmodel name\s*: (.*)"
        found = re.search(about, info.read_text(encoding="utf-8"))
        cpu = f"{found[3]} (family {found[1]}, model {found[2]})" if found else cpu
    rustc = subprocess.check_output(["rustc", "--version"], text=True).split(" (")[0]
    return f"{cpu}, {platform.system()}, {rustc}"


def report(targets: list[Target], times: Times) -> str:
    parts = [f"Measured on {machine()}. Times are nanoseconds per element.\n"]
    for suite in sorted({target.suite for target in targets}):
        own = [target for target in targets if target.suite == suite]
        parts += [f"### Against peers: {suite}\n", ratio_table(own, times)]
    parts += ["### Fitting 31 joints\n", fit_table(times)]
    return "\n".join([*parts, "### Back ends, at 512 elements\n", backend_table(times)])


def chart(times: Times) -> str:
    bars = [
        (label, times[operation, peer, size] / times[operation, ours, size])
        for label, operation, ours, peer, size in CHARTED
        if (operation, peer, size) in times
    ]
    left, top, pitch = 310, 40, 26
    scale, bottom = 380 / max(ratio for _, ratio in bars), top + pitch * len(bars)
    lines = [
        f'<svg xmlns="http://www.w3.org/2000/svg" width="760" height="{bottom + 12}"',
        ' font-family="sans-serif" font-size="13">',
        '<rect width="100%" height="100%" fill="white"/>',
        '<text x="380" y="24" text-anchor="middle" font-size="15">',
        "Times as fast, with everything at default flags. The line is a tie.</text>",
    ]
    for row, (label, ratio) in enumerate(bars):
        y, width = top + pitch * row, round(ratio * scale)
        end = left + max(width, round(scale)) + 6
        lines += [
            f'<text x="{left - 8}" y="{y + 14}" text-anchor="end">{label}</text>',
            f'<rect x="{left}" y="{y}" width="{width}" height="19" fill="#0072b2"/>',
            f'<text x="{end}" y="{y + 14}">{ratio:.1f}</text>',
        ]
    tie = f'<path d="M{left + scale:.0f} {top - 4}V{bottom}" stroke="#d55e00"/>'
    return "\n".join([*lines, tie, "</svg>\n"])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.formatter_class = argparse.RawDescriptionHelpFormatter
    parser.add_argument("suites", nargs="*", help="benchmarks to run; all by default")
    parser.add_argument("--only", default="", help="only operations that match this")
    parser.add_argument(
        "--rounds", type=int, default=1, help="runs to take the best of"
    )
    parser.add_argument("--full", action="store_true", help="all builds and back ends")
    parser.add_argument("--reuse", action="store_true", help="report the last run")
    parser.add_argument("--write", action="store_true", help="update the manual")
    options = parser.parse_args()

    targets = [
        target
        for target in read_targets()
        if target.suite in (options.suites or [target.suite])
        and re.search(options.only, target.operation)
    ]
    if not options.reuse:
        shutil.rmtree(RESULTS, ignore_errors=True)
        suites = sorted({target.suite for target in targets})
        for round_number in range(options.rounds):
            for build in FLAGS if options.full else [""]:
                if pattern := pattern_for(build, targets, options.full):
                    run(build, suites, pattern, round_number)
    times = read_times()
    text = report(targets, times)
    print(text)
    if options.write:
        introduction = PAGE.read_text(encoding="utf-8").partition(MARK)[0]
        PAGE.write_text(f"{introduction}{MARK}\n{text}", encoding="utf-8")
        CHART.write_text(chart(times), encoding="utf-8")


if __name__ == "__main__":
    main()
