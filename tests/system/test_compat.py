"""Recordings that earlier releases made, in tests/compat/, still open whole.

v1-ring is a ring that has wrapped and holds the windows of a trigger, and v2-ring-* have tiers.
The release that made each made its account too. Never remake one.
For a new format version, add to them: MOTE_COMPAT=v3 make test T=test_add
"""

import hashlib
import os
import re
import struct

import pytest

from crashing import crashes, install
from decoder.blocks import crc32c
from recordings import info, record_bytes
from rig.process import ROOT

FOLDER = ROOT / "tests/compat"
NEW = os.environ.get("MOTE_COMPAT")
SHOWN_LINES = 10
RUNS = ["record -a -e cpu-clock -F 199 -g --time-resolution 1us hot -c 1 100",
        "record -e cpu-clock:u -F 99 --call-graph dwarf hot 100",
        "record -e '{cpu-clock,page-faults}:S' -F 199 -d -W -I -i hot 100",
        "trace --syscalls -e 'sched:sched_switch,sched:sched_process_exec' sleep 0.01",
        "ftrace -G vfs_read --graph-depth 4 cat /etc/group",
        "record -e dummy --off-cpu sleep 0.05"]
RING = ("record --keep 60s --size 256K -o /tmp/ring --vitals 300ms --kmsg --crashes --exits "
        "--tag firmware=1.0 --after 100ms")


def account(host, path, empty):
    """For each recording in the file: its counts, a digest of its records, and its first lines."""
    lines = []
    for entry in info(host, path)["recordings"]:
        which = ("--recording", entry["number"])
        facts = host("info", "--json", *which, path).json()
        lines.append(f"== {facts['facts']['command']}")
        lines += [f"{key} {facts[key]}" for key in ("samples", "records", "lost", "damaged_bytes")]
        lines.append("sha256 " + hashlib.sha256(record_bytes(host, path, *which)).hexdigest())
        script = host("script", "--sysroot", empty, *which, path).lines
        lines += [line.rstrip() for line in script if line.strip()][:SHOWN_LINES]
    return lines


@pytest.mark.parametrize("name", sorted(path.stem for path in FOLDER.glob("*.mote")))
def test_an_old_recording_opens_whole(host, tmp_path, name):
    expected = (FOLDER / f"{name}.txt").read_text().splitlines()
    assert account(host, FOLDER / f"{name}.mote", tmp_path) == expected


def test_a_newer_version_is_refused(host, tmp_path):
    stream = (FOLDER / "v1-x86_64.mote").read_bytes()
    checked = b"\x63" + stream[9:20 + struct.unpack_from("<H", stream, 10)[0]]
    (tmp_path / "newer").write_bytes(stream[:4] + struct.pack("<I", crc32c(checked)) + checked)
    result = host("info", tmp_path / "newer", check=False)
    assert result.status == 1 and "version 99" in result.stderr


@pytest.mark.skipif(not NEW, reason="only MOTE_COMPAT=NAME adds recordings")
@pytest.mark.guests("*")
def test_add(guest, machine, host, tmp_path):
    path = FOLDER / f"{NEW}-{machine.board.name}.mote"
    with path.open("xb") as out:
        for run in RUNS:
            out.write(guest.run("mote " + run.replace(" ", " -o - ", 1)).data)
    assert len(info(host, path)["recordings"]) == len(RUNS)
    path.with_suffix(".txt").write_text("\n".join(account(host, path, tmp_path)) + "\n")


@pytest.mark.skipif(not NEW, reason="only MOTE_COMPAT=NAME adds recordings")
@pytest.mark.guests("x86_64", "mips:router")
def test_add_ring(boot, machine, host, tmp_path):
    guest = boot()
    install(guest)
    samples = "--no-samples" if machine.kernel == "router" else "-e cpu-clock -F 99 -g"
    guest.run(f"mote {RING} {samples} sh -c 'echo a line >/dev/kmsg; fatal segv; sleep 1'")
    path = FOLDER / f"{NEW}-ring-{machine.board.name}.mote"
    with path.open("xb") as out:
        out.write(guest.read("/tmp/ring"))
    assert len(crashes(host, path)) == 1
    path.with_suffix(".txt").write_text("\n".join(account(host, path, tmp_path)) + "\n")


@pytest.mark.parametrize("line", [pytest.param(line, id="-".join([path.stem, *line.split()[:2]]))
                                  for path in sorted(FOLDER.glob("options-*.list"))
                                  for line in path.read_text().splitlines()[1:]])
def test_released_options_and_their_abbreviations_still_work(request, line):
    name, command, *released = line.split()
    program = request.getfixturevalue(name)
    present = set(re.findall(r"^ +(?:-\w, )?--([\w-]+)", program(command, "--help").stdout, re.M))
    assert present >= set(released)
    for start in {new[:length] for new in present - set(released) for length in range(1, len(new))}:
        meant = [option for option in released if option.startswith(start)]
        if len(meant) == 1:
            abbreviated, whole = (program(command, f"--{word}", "--help", "--help", check=False)
                                  for word in (start, meant[0]))
            assert (abbreviated.status, abbreviated.stdout) == (whole.status, whole.stdout), start
            assert "could be" not in abbreviated.stderr
