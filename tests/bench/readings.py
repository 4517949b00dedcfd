"""The vitals beside atop, in an emulated guest where both watch the same seconds."""

import json

from places import emulated, size
from rig import build
from rig.process import run
from table import at_most, column, heading, repeat, row

INTERVAL, READINGS = 1, 30
SLEEPERS = 30
# Services that sleep, and three that work now and then: at files, at the network and at the CPU.
DEVICE = f"""ip link set lo up
for i in $(seq {SLEEPERS}); do sleep 1d & done
while :; do dd if=/dev/urandom of=/data/log bs=4k count=4 conv=fsync; sleep 0.7; done &
ping -i 0.3 127.0.0.1 &
while :; do md5sum /bin/busybox; sleep 0.4; done &
"""
MOTE = f"mote record --no-samples --vitals {INTERVAL}s --stop-after {INTERVAL * READINGS}s"
RECORDERS = {
    "mote": f"{MOTE} -o - >mote.out",
    "logbook": f"{MOTE} --keep 30d --kmsg -o logbook.out",
    "atop": f"atop -w atop.out {INTERVAL} {READINGS + 1}",
}


def _trial(guest):
    guest.run("rm -f *.out; " + " ".join(
        f"measure {tool}.json {command} &" for tool, command in RECORDERS.items()) + " wait")
    stored = run(build.host(), "vitals", "--json", guest.get("mote.out")).json()
    readings = {
        "mote": len(stored["readings"]),
        "atop": len([line for line in guest.run("atop -r atop.out -P CPL").lines
                     if line.startswith("CPL")])}
    readings["logbook"] = readings["mote"]
    costs = {tool: json.loads(guest.read(f"{tool}.json")) for tool in RECORDERS}
    return {tool: {"bytes": size(guest, f"{tool}.out") / readings[tool],
                   "cpu": cost["cpu"] / readings[tool], "rss": cost["rss"]}
            for tool, cost in costs.items()}


def vitals(folder):
    with emulated(folder) as guest:
        guest.run(f"sh {guest.put(DEVICE, 'device')} >/dev/null 2>&1")
        processes = len(guest.run("ls -d /proc/[0-9]*").lines)
        heading(f"Vitals of {processes} processes each second, emulated")
        values = repeat(lambda: _trial(guest))
    row("bytes per reading", column(values, "bytes"), at_most(1 / 10, "atop"))
    row("recorder CPU per reading, ms", column(values, "cpu", 1000), at_most(1 / 2, "atop"))
    rss = column(values, "rss")
    row("peak RSS, KiB", rss, at_most(1536))
    row("… into a ring, with --keep 30d --kmsg", {"mote": rss["logbook"]}, at_most(1536))
