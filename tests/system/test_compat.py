"""Recordings that earlier releases made, in tests/compat/, still open whole.

Never remake one. For a new format version, add to them: MOTE_COMPAT=v2 make test T=test_add
"""

import hashlib
import os
import struct

import pytest

from recordings import info, record_bytes
from rig.process import ROOT

FOLDER = ROOT / "tests/compat"
NEW = os.environ.get("MOTE_COMPAT")
SHOWN_LINES = 10
RUNS = ["record -a -e cpu-clock -F 199 -g --time-resolution 1us hot -c 1 100",
        "record -e cpu-clock:u -F 99 --call-graph dwarf hot 100",
        "record -e '{cpu-clock,page-faults}:S' -F 199 -d -W -I -i hot 100",
        "trace --syscalls -e 'sched:sched_switch,sched:sched_process_exec' sleep 0.01",
        "ftrace -G vfs_read --graph-depth 4 cat /etc/group"]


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


def crc32c(data):
    crc = 0xffffffff
    for byte in data:
        crc ^= byte
        for _ in range(8):
            crc = crc >> 1 ^ 0x82f63b78 * (crc & 1)
    return crc ^ 0xffffffff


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
