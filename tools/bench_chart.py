"""The chart of speed against peers, for tools/bench.py."""

from dataclasses import dataclass

WIDTH, LEFT, LONGEST_BAR = 780, 270, 360
TOP, BAR, GAP = 66, 16, 8
DEFAULT, NATIVE = "#0072b2", "#e69f00"


@dataclass(frozen=True)
class Bar:
    ratio: float
    peer: str
    is_native: bool


def text(x: float, y: float, words: str, anchor: str = "start") -> str:
    return f'<text x="{x:.0f}" y="{y:.0f}" text-anchor="{anchor}">{words}</text>'


def box(x: float, y: float, width: float, colour: str) -> str:
    size = f'width="{width:.0f}" height="{BAR - 1}"'
    return f'<rect x="{x:.0f}" y="{y:.0f}" {size} fill="{colour}"/>'


def draw(groups: dict[str, list[Bar]]) -> str:
    """An SVG picture with each label beside its bars."""
    scale = LONGEST_BAR / max(bar.ratio for bars in groups.values() for bar in bars)
    title = "Times as fast as the peer, from a plain build. The line is a tie."
    shapes = [text(WIDTH / 2, 22, title, "middle")]
    for x, colour, meaning in [
        (170, DEFAULT, "peer at default flags"),
        (370, NATIVE, "peer built with target-cpu=native"),
    ]:
        shapes += [box(x, 34, BAR, colour), text(x + BAR + 6, 46, meaning)]
    y = TOP
    for label, bars in groups.items():
        shapes.append(text(LEFT - 8, y + BAR * len(bars) / 2 + 4, label, "end"))
        for bar in bars:
            end = LEFT + max(bar.ratio, 1) * scale
            # Near a tie, one decimal would hide a loss.
            ratio = f"{bar.ratio:.{2 if bar.ratio < 2 else 1}f}"
            shapes += [
                box(LEFT, y, bar.ratio * scale, NATIVE if bar.is_native else DEFAULT),
                text(end + 6, y + 12, f"{ratio} × {bar.peer}"),
            ]
            y += BAR
        y += GAP
    lines = [
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{WIDTH}" height="{y + GAP}"',
        ' font-family="sans-serif" font-size="13">',
        '<rect width="100%" height="100%" fill="white"/>',
        *shapes,
        f'<path d="M{LEFT + scale:.0f} {TOP - 4}V{y - 4}" stroke="black"/>',
        "</svg>\n",
    ]
    return "\n".join(lines)
