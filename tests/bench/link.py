"""What a 115200-baud link carries of a profile with call chains, of children on this machine."""

import re

from places import WORKLOADS, Native, measure, mote_info
from table import at_least, at_most, heading, repeat, row

BAUD = 115200
BYTES_PER_SECOND = BAUD // 10
GOAL_HZ = 500
# Long enough for the names and mappings to be repeated, as they are every 8 seconds.
SECONDS = 17
RECORD = "mote record -e cpu-clock -g --time-resolution 1us -o -"


def _send(here, hertz, baud):
    """Bytes per sample, and how many samples were thinned away or lost."""
    said = here.run(f"{RECORD} -F {hertz} --baud {baud} -- sh long >link.out").stderr
    facts = mote_info(here.get("link.out"))
    return {"bytes": here.get("link.out").stat().st_size / facts["samples"],
            "missing": facts["lost"] + int((re.search(r"(\d+) more thinned", said) or [0, 0])[1])}


def _trial(here):
    paced = _send(here, GOAL_HZ, BAUD)
    # Samples get cheaper as they get denser, so this rate is a little below what fits, and the
    # rate worked out at it is closer. Its link is fast, since a backlog would hide an excess.
    dense = _send(here, round(BYTES_PER_SECOND / paced["bytes"]), 4000000)
    return {**paced, "highest": BYTES_PER_SECOND / dense["bytes"]}


def serial(folder):
    heading(f"A {BAUD}-baud link: -g, times in µs, with all names, native")
    here = Native(folder)
    once = measure(here, WORKLOADS["mixed"])
    rounds = round(SECONDS / (once["cpu"] + once["command_cpu"]))
    here.get("long").write_text(f"{WORKLOADS['mixed']}\n" * rounds)
    values = repeat(lambda: _trial(here))
    row(f"bytes per sample at {GOAL_HZ} Hz", {"mote": values["bytes"]},
        at_most(BYTES_PER_SECOND / GOAL_HZ))
    row("… samples thinned or lost on the paced link", {"mote": values["missing"]}, at_most(0))
    row("most samples a second that fit", {"mote": values["highest"]}, at_least(GOAL_HZ))
