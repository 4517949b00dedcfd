"""What the tests of --crashes share."""

import re
from contextlib import contextmanager

from rig import build
from rig.process import ROOT, run

PATTERN, PIPE_LIMIT = "/proc/sys/kernel/core_pattern", "/proc/sys/kernel/core_pipe_limit"
RING = "/data/crashes.ring"
SHIPPED = re.sub(r"(?m)^output = .*", f"output = {RING}",
                 (ROOT / "board/common/mote.conf").read_text())


def install(guest, name="fatal", compat=False, flags=""):
    """A stripped program without frame pointers. Returns the options that name it."""
    board = guest.machine.board.compat if compat else guest.board
    program = build.program("fatal", board, f"-fno-ipa-icf {flags}", frame_pointers=False)
    triplet = run(build.compiler(board), "-dumpmachine").stdout.strip()
    run(f"{triplet}-strip", "-o", guest.folder / "stripped", program)
    guest.put(guest.folder / "stripped", f"/usr/bin/{name}")
    return "--sysroot", guest.sysroot, "--symbols", program.parent


@contextmanager
def daemon(guest, config=SHIPPED, mote="mote"):
    guest.put(config, "crashes.conf")
    guest.run(f"rm -f {RING}; {mote} start -c /tmp/crashes.conf")
    try:
        yield
    finally:
        guest.run(f"{mote} stop")


def crash(guest, *commands):
    """Each must be ended by a signal."""
    guest.run("; ".join(f"{command}; [ $? -gt 128 ] || exit 1" for command in commands))


def crashes(host, *arguments):
    found = host("summary", "--json", *arguments).json()["findings"]
    return [finding for finding in found if finding["kind"] == "crash"]


def functions(finding):
    return " ".join(re.split("[ .]", frame)[0] for frame in finding["stack"])
