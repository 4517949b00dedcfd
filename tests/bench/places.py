"""Where recorders run: on this machine for their own children, in a guest for all else.

Both places run shell commands in a folder of their own, with mote, perf and measure at hand.
"""

import json
import os
import re
from contextlib import contextmanager
from pathlib import Path

from rig import build
from rig.board import NATIVE, Machine
from rig.guest import Guest
from rig.process import run

HERE = Path(__file__).parent
# The codec was tuned on the first three, and must never be on the last.
WORKLOADS = {name: HERE / "workloads" / name for name in ("mixed", "compile", "scripts", "unseen")}

# Without its search for build ids and its thread for BPF events, perf does less work.
PERF_RECORD = "perf record -q --no-buildid --no-buildid-cache --no-bpf-event"


class Native:
    def __init__(self, folder):
        self.folder = folder
        programs = (build.mote(), build.host(), build.program(HERE / "measure.c"))
        path = [str(program.parent) for program in programs] + [os.environ["PATH"]]
        self._env = {**os.environ, "PATH": ":".join(path), "LC_ALL": "C", "DEBUGINFOD_URLS": ""}

    def run(self, command, **options):
        return run("sh", "-c", command, cwd=self.folder, env=self._env, **options)

    def get(self, name):
        return self.folder / name


@contextmanager
def emulated(folder, memory=2048):
    files = {f"/usr/bin/{name}": build.program(HERE / f"{name}.c") for name in ("measure", "storm")}
    with Guest(Machine.named(NATIVE), folder, files, memory=memory) as guest:
        guest.need("perf", "trace-cmd", "atop", "sar")
        yield guest


def measure(place, command):
    """cpu, start and command_cpu in seconds, and rss in KiB; see measure.c."""
    return json.loads(place.run(f"measure cost.json {command} && cat cost.json").lines[-1])


def size(place, name):
    return int(place.run(f"wc -c <{name}").stdout)


def xz_size(path):
    return len(run("xz", "-6", "-T1", "-c", path).data)


def mote_info(path, *options):
    return run(build.host(), "info", "--json", *options, path).json()


def perf_samples(place, name):
    stats = place.run(f"perf report --stats -i {name}").stdout
    return int(re.search(r"SAMPLE events: +(\d+)", stats)[1])


def mote_bytes(place, arguments):
    """Bytes per sample of a whole stream."""
    place.run(f"mote {arguments.replace(' -- ', ' -o - -- ', 1)} >mote.out")
    stream = place.get("mote.out")
    samples = mote_info(stream)["samples"]
    return stream.stat().st_size / samples


def perf_bytes(place, arguments, xz=True):
    """Bytes per sample of perf's file: plain, with -z, and plain through xz."""
    result = {}
    for tool, option in (("perf -z", "-z"), ("perf", "")):
        place.run(f"rm -f perf.data; {PERF_RECORD} {option} -o perf.data {arguments}")
        samples = perf_samples(place, "perf.data")
        result[tool] = size(place, "perf.data") / samples
    if xz:
        result["xz -6"] = xz_size(place.get("perf.data")) / samples
    return result
