"""The one table that the benchmark prints, row by row, in Markdown."""

import os
from collections import defaultdict
from statistics import median

REPEATS = int(os.environ.get("REPEATS", 3))
PEERS = ("perf", "perf -z", "trace-cmd", "zstd", "xz -6", "atop")
WIDTHS = (50, 12, *[11] * len(PEERS), 0)


def repeat(trial, times=REPEATS):
    """Calls `trial`, which returns {key: value}, and gathers {key: [values]}.

    A trial runs mote and its peers in turn, so that a change in the machine's load hits them all.
    """
    values = defaultdict(list)
    for _ in range(times):
        for key, value in trial().items():
            values[key].append(value)
    return values


def _line(cells):
    print("| " + " | ".join(map(str.ljust, cells, WIDTHS)) + " |", flush=True)


def _number(value):
    return f"{value:,.0f}" if value >= 100 else f"{value:.3g}"


def _cell(values):
    """The median, and half the range as a share of it."""
    if not values:
        return ""
    middle = median(values)
    if len(values) == 1 or not middle:
        return _number(middle)
    return f"{_number(middle)} ±{(max(values) - min(values)) / 2 / middle:.0%}"


def _verdict(values, goal):
    peer, relation, limit = goal
    ours, theirs = median(values["mote"]), median(values[peer]) if peer else 1
    met = ours <= limit * theirs if relation == "≤" else ours >= limit * theirs
    ratio = f"{_number(ours / theirs) if theirs else '–'} of {peer} " if peer else ""
    return f"{ratio}({relation} {_number(limit)}{'' if met else ', MISSED'})"


def at_most(limit, of=None):
    return of, "≤", limit


def at_least(limit, of=None):
    return of, "≥", limit


def begin():
    _line(("figure", "mote", *PEERS, "ratio (goal)"))
    _line(["-" * max(width, 3) for width in WIDTHS])


def heading(text):
    _line((f"**{text}**", *[""] * (len(WIDTHS) - 1)))


def row(figure, values, *goals):
    """`values` is {"mote" or a peer: [one value per repeat]}."""
    _line((figure, *(_cell(values.get(tool)) for tool in ("mote", *PEERS)),
           "; ".join(_verdict(values, goal) for goal in goals)))


def column(values, field, scale=1):
    """From {tool: [a dict per repeat]}, the values for a row."""
    return {tool: [each[field] * scale for each in runs] for tool, runs in values.items()}
