"""What tests ask of a recording, and programs that run beside a test."""

import os
import re
import signal
import subprocess
import time
from collections import Counter
from contextlib import contextmanager, suppress

from rig.process import TIMEOUT


def wait_until(condition):
    deadline = time.monotonic() + TIMEOUT
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.05)


def info(host, path, *options, **more):
    return host("info", "--json", *options, path, **more).json()


def samples_so_far(host, path):
    result = host("info", "--json", path, check=False)
    return 0 if result.status else result.json()["samples"]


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
