"""What tests ask of a recording, and programs that run beside a test."""

import os
import re
import signal
import struct
import subprocess
import time
from collections import Counter
from contextlib import contextmanager, suppress
from pathlib import Path

from rig.process import TIMEOUT


def wait_until(condition, every=0.05):
    deadline = time.monotonic() + TIMEOUT
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(every)


def states(pid):
    """The letter of each thread's state: R, S, D, T or Z."""
    return {path.read_text().rpartition(") ")[2][0]
            for path in Path(f"/proc/{pid}/task").glob("*/stat")}


def info(host, path, *options, **more):
    return host("info", "--json", *options, path, **more).json()


def facts_so_far(host, path):
    """Of a ring that is being written. Until its first flush there are none, and each is 0."""
    result = host("info", "--json", path, check=False)
    return Counter() if result.status else result.json()


def has_recording(host, path):
    return bool(facts_so_far(host, path))


def samples_so_far(host, path):
    return facts_so_far(host, path)["samples"]


def has_wrapped(host, path):
    return facts_so_far(host, path)["wrapped"]


def stacks(host, path, *options):
    """The weight of each "task;caller;…;function"."""
    lines = host("export", "--format", "folded", "-o", "-", *options, path).lines
    return Counter({stack: int(n) for stack, n in (line.rsplit(" ", 1) for line in lines)})


def share(weights, *words):
    """Of all the weight, that of the stacks which hold every word."""
    chosen = sum(n for stack, n in weights.items() if all(word in stack for word in words))
    return chosen / weights.total()


@contextmanager
def background(*argv, stderr=subprocess.PIPE, **options):
    """A program that runs meanwhile. It and its children are gone afterwards."""
    # The tests may run under nohup, which the program must not inherit.
    process = subprocess.Popen(["env", "--default-signal", *map(str, argv)],
                               stderr=stderr, start_new_session=True, **options)
    try:
        yield process
    finally:
        with suppress(ProcessLookupError):
            os.killpg(process.pid, signal.SIGKILL)
        process.wait()
        if process.stderr:
            process.stderr.close()


def record_bytes(host, ring, *options):
    """All its records, decoded."""
    dump = host("dump", *options, ring).stdout
    return bytes.fromhex("".join(re.findall(r"^\.  \w{4}:  ((?:\w\w )+)", dump, re.MULTILINE)))


def each_record(data):
    at = 0
    while at < len(data):
        size = max(8, *struct.unpack_from("<H", data, at + 6))
        yield data[at:at + size]
        at += size
