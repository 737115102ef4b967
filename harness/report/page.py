"""Sections as one HTML page that runs no script and fetches nothing."""

import math
from collections.abc import Iterator, Sequence
from html import escape

from harness.report.sections import ALARM, Bars, Cell, Scatter, Section, known, show

_MOST_BARS = 24
_COLOURS = ("#2f7ebc", "#8a63c7", "#d1493f", "#e09a1b", "#2b9c7a", "#7b8794")
_STYLE = """
:root { color-scheme: light dark; --line: #8884; --soft: light-dark(#5b6570, #a3adb8) }
body { font: 15px/1.45 system-ui, sans-serif; max-width: 72rem; margin: 2rem auto; padding: 0 1rem }
h1 { font-size: 1.5rem; overflow-wrap: anywhere } h2 { font-size: 1.15rem; margin: 2.4rem 0 .6rem }
p, .legend { color: var(--soft) } .scroll { overflow-x: auto } figure { margin: 0 0 1rem }
table { border-collapse: collapse; width: 100%; font-size: 14px }
th, td { text-align: left; vertical-align: top; padding: .3rem .6rem; border-bottom: 1px solid var(--line) }
td { overflow-wrap: break-word; max-width: 30rem } .n { text-align: right; font-variant-numeric: tabular-nums }
.bars { display: grid; grid-template-columns: fit-content(40%) 1fr; gap: .35rem .8rem; align-items: center }
.bars > span { overflow: hidden; text-overflow: ellipsis; white-space: nowrap }
.bars, .legend { font-size: 13px } .bar { display: flex; align-items: center; gap: 1px }
i { display: inline-block; height: 14px; flex: none; print-color-adjust: exact } .bar b { margin-left: .4rem }
.legend { margin-bottom: .6rem } .legend i { width: 14px; margin-right: .3rem; vertical-align: -2px }
.legend span { margin-right: 1rem } svg { max-width: 40rem; font-size: 12px; fill: currentColor }
line { stroke: var(--line) } strong { color: #d1493f }
"""


def page(title: str, sections: Sequence[Section]) -> str:
    return (
        '<!doctype html><html lang="en"><head><meta charset="utf-8">'
        """<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">"""
        '<meta name="viewport" content="width=device-width, initial-scale=1">'
        f"<title>{_text(title)}</title><style>{_STYLE}</style></head><body><h1>{_text(title)}</h1>\n"
        + "\n".join("".join(_section(section)) for section in sections)
        + "</body></html>\n"
    )


def _text(cell: Cell) -> str:
    return escape(show(cell))


def _cell(cell: Cell) -> str:
    return f"<strong>{ALARM}</strong>" if cell == ALARM else _text(cell)


def _section(section: Section) -> Iterator[str]:
    yield f"<section><h2>{_text(section.title)}</h2>"
    if section.note:
        yield f"<p>{_text(section.note)}</p>"
    if section.chart and section.rows:
        chart = section.chart
        drawn = _bars(section, chart) if isinstance(chart, Bars) else _scatter(section, chart)
        yield f"<figure>{''.join(drawn)}</figure>"
    classes = [' class="n"' if section.numeric(at) else "" for at in range(len(section.columns))]
    yield '<div class="scroll"><table>'
    for tag, rows in (("th", [section.columns]), ("td", section.rows)):
        for row in rows:
            cells = (f"<{tag}{kind}>{_cell(cell)}</{tag}>" for kind, cell in zip(classes, row, strict=True))
            yield f"<tr>{''.join(cells)}</tr>"
    yield "</table></div></section>"


def _points(section: Section, columns: Sequence[str]) -> list[tuple[str, list[float | None]]]:
    """Each row's label, escaped, and its numbers in `columns`."""
    places = [section.columns.index(name) for name in columns]
    return [
        (
            " · ".join(_text(cell) for cell in row if cell and isinstance(cell, str)),
            [value if isinstance(value := known(row[at]), int | float) else None for at in places],
        )
        for row in section.rows
    ]


def _swatch(number: int, style: str = "", title: str = "") -> str:
    return f'<i style="background:{_COLOURS[number % len(_COLOURS)]};{style}" title="{title}"></i>'


def _legend(labels: Sequence[str]) -> str:
    return f'<div class="legend">{"".join(f"<span>{_swatch(n)}{label}</span>" for n, label in enumerate(labels))}</div>'


def _bars(section: Section, chart: Bars) -> Iterator[str]:
    points, names = _points(section, chart.values)[:_MOST_BARS], [_text(name) for name in chart.values]
    lengths = [[abs(value or 0) for value in values] for _, values in points]
    longest = max(sum(each) if chart.stacked else max(each) for each in lengths) or 1
    yield _legend(names) + '<div class="bars">'
    for label, values in points:
        parts = [
            _swatch(n, f"width:{88 * abs(value) / longest:.2f}%", f"{names[n]}: {show(value)}") if value else ""
            for n, value in enumerate(values)
        ]
        bars = [("".join(parts), sum(filter(None, values)))] if chart.stacked else zip(parts, values, strict=True)
        drawn = "".join(f'<div class="bar">{bar}<b>{show(value)}</b></div>' for bar, value in bars)
        yield f'<span title="{label}">{label}</span><div>{drawn}</div>'
    yield "</div>"
    if len(section.rows) > _MOST_BARS:
        yield f"<p>The chart shows the first {_MOST_BARS} of {len(section.rows)} rows.</p>"


def _scatter(section: Section, chart: Scatter) -> Iterator[str]:
    points = [
        (label, x, y) for label, (x, y) in _points(section, [chart.x, chart.y]) if x is not None and y is not None
    ]
    right, top = _round_up([x for _, x, _ in points]), _round_up([y for _, _, y in points])
    yield _legend([f"{n}. {label}" for n, (label, _, _) in enumerate(points, 1)])
    yield f'<svg viewBox="0 0 600 360" role="img" aria-label="{_text(chart.y)} against {_text(chart.x)}">'
    for tick in range(6):
        x, y = 60 + 102 * tick, 310 - 58 * tick
        yield f'<line x1="{x}" x2="{x}" y1="20" y2="310"/><line x1="60" x2="570" y1="{y}" y2="{y}"/>'
        yield f'<text x="{x}" y="328" text-anchor="middle">{show(right * tick / 5)}</text>'
        yield f'<text x="52" y="{y + 4}" text-anchor="end">{show(top * tick / 5)}</text>'
    yield f'<text x="315" y="352" text-anchor="middle">{_text(chart.x)}</text>'
    yield f'<text transform="translate(14 165) rotate(-90)" text-anchor="middle">{_text(chart.y)}</text>'
    for n, (label, across, up) in enumerate(points):
        yield (
            f'<g transform="translate({60 + 510 * across / right:.1f} {310 - 290 * up / top:.1f})">'
            f'<title>{label}: {show(across)}, {show(up)}</title><circle r="6" fill="{_COLOURS[n % len(_COLOURS)]}"/>'
            f'<text x="9" y="-6">{n + 1}</text></g>'
        )
    yield "</svg>"


def _round_up(values: Sequence[float]) -> float:
    """The end of an axis that starts at zero and holds `values`."""
    most = max([0, *values]) or 1
    unit = 10.0 ** math.floor(math.log10(most))
    return next(unit * step for step in (1, 2, 5, 10) if unit * step >= most)
