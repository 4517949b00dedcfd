"""Uprobes by name and USDT probes, found on the device or by 'mote-host probe'."""

import re
from functools import cache
from pathlib import Path

import pytest

from rig import build
from rig.process import run

PATH = "/usr/bin/probed"
TICKS = ["(arg1: -15, arg2: 200, arg3: 42)", "(arg1: 1, arg2: 1, arg3: 42)"]


@cache
def probed(board, flags="-DBUILD=1"):
    """SystemTap's header is the same for every processor, but Debian files it under this one's."""
    header = next(Path("/usr/include").glob("*/sys/sdt.h"), None)
    if not header:
        pytest.skip("systemtap-sdt-dev is not installed")
    return build.program("probed", board, f"{flags} -idirafter {header.parent.parent}")


def stripped(program):
    """As sstrip leaves it: without section headers, so without symbols and notes."""
    data = bytearray(program.read_bytes())
    table, size, count = (0x28, 8, 0x3c) if data[4] == 2 else (0x20, 4, 0x30)
    data[table:table + size], data[count:count + 4] = bytes(size), bytes(4)
    return bytes(data)


def values(text, name):
    return re.findall(rf"{name}:? ?(\(.*)", text)


@pytest.mark.guests("*", "x86_64:5.10")
def test_by_name_on_the_device_and_through_the_host(guest, host):
    program = probed(guest.board)
    events = f"uprobe:{PATH}:triple,uretprobe:{PATH}:triple,usdt:{PATH}:demo:tick"
    guest.put(program, PATH)
    assert guest.run("probed").stdout == "semaphore down\n"
    text = guest.run(f"mote trace -e {events} probed").stdout
    assert "semaphore raised" in text and values(text, "demo:tick") == TICKS
    entry, result = values(text, "triple")
    assert result == "() = 15" and (entry.startswith("(arg1: 5,") or guest.board == "i386")

    guest.put(stripped(program), PATH)
    assert "mote-host probe" in guest.run(f"mote trace -e {events} probed", check=False).stderr
    resolved = host("probe", "--elf", program, events).stdout.strip()
    guest.run(f"rm -f /data/ring; mote record -e {resolved} --size 1M -o /data/ring probed")
    ring = guest.get("/data/ring")
    for view in "script", "trace":
        text = host(view, ring).stdout
        assert values(text, "demo:tick") == TICKS and values(text, "triple:return") == [result]
    assert guest.run("probed").stdout == "semaphore down\n"


@pytest.mark.parametrize("flags", ["", "-Wl,--build-id=none"])
def test_another_build_is_refused(guest, host, flags):
    ours, other = (probed(guest.board, f"-DBUILD={number} {flags}") for number in (1, 2))
    event = host("probe", "--elf", ours, f"uprobe:{PATH}:triple").stdout.strip()
    guest.put(stripped(other), PATH)
    assert "another build" in guest.run(f"mote trace -e {event} probed", check=False).stderr
    guest.put(stripped(ours), PATH)
    assert "triple(arg1: 5," in guest.run(f"mote trace -e {event} probed").stdout


@pytest.mark.guests("arm", "arm64")
def test_the_device_refuses_arm_code_that_its_kernel_cannot_probe(guest):
    guest.put(probed("arm"), PATH)
    refusal = guest.run(f"mote trace -e uprobe:{PATH}:in_thumb probed", check=False)
    assert {"arm": "Thumb", "arm64": "only aarch64"}[guest.board] in refusal.stderr


@pytest.mark.parametrize("board, event, reason", [
    ("arm", "uprobe:in_thumb", "Thumb"), ("arm", "uprobe:triple+2", "middle of an instruction"),
    ("arm64", "uprobe:triple+2", "middle"), ("riscv64", "uprobe:triple+1", "middle"),
    ("x86_64", "uprobe:variable", "data"), ("x86_64", "uprobe:0x10", "data"),
    ("arm64", "uprobe:0x100", "data"), ("x86_64", "uprobe:picked", "IFUNC"),
    ("arm64", "uretprobe:triple+4", "start of a function"), ("x86_64", "uretprobe:_start", "entry"),
    ("x86_64", "uprobe:triple+4096", "past the end"), ("x86_64", "uprobe:tripel", "'triple'?"),
    ("x86_64", "usdt:demo:tock", "'demo:tick'?"), ("x86_64", "usdt:", "PROVIDER:NAME"),
    ("x86_64", "uprobe:", "a function or an offset")])
def test_what_is_unsafe_or_unknown_is_refused_with_the_reason(host, board, event, reason):
    result = host("probe", event.replace(":", f":{probed(board)}:", 1), check=False)
    assert result.status and not result.stdout and reason in result.stderr


def test_an_offset_in_stripped_arm_code_is_not_vouched_for(host, tmp_path):
    program, bare = probed("arm"), tmp_path / "bare"
    bare.write_bytes(stripped(program))
    event = host("probe", "--elf", program, f"uprobe:{PATH}:triple").stdout.split("/build=")[0]
    assert "/build=" in host("probe", "--elf", program, event).stdout
    assert "Thumb" in host("probe", "--elf", bare, event, check=False).stderr


@pytest.mark.parametrize("board", ["mips", "mipsel"])
def test_either_byte_order_is_read_as_binutils_read_it(host, board):
    program = probed(board)
    shown = run("readelf", "-Wsnl", program).stdout
    base = int(re.search(r"LOAD +0x0+ (\w+)", shown)[1], 16)
    address = int(re.search(r"(\w+) +\d+ FUNC .* triple\n", shown)[1], 16)
    sites = [int(each, 16) for each in re.findall(r"Name: tick\s+Location: (\w+)", shown)]
    found = host("probe", "--elf", program, f"uprobe:{PATH}:triple,usdt:{PATH}:demo:tick").stdout
    assert len(sites) == 2 and found.count("semaphore=") == 2
    assert ([int(each, 0) + base for each in re.findall(rf"{PATH}:(\w+)/", found)] ==
            [address, *sites])
    assert set(re.findall(r"build=(\w+)", found)) == {re.search(r"Build ID: (\w+)", shown)[1]}


def test_a_probe_in_thumb_code_is_refused(host):
    program = probed("arm", "-DBUILD=1 -mthumb -mno-apcs-frame")
    assert "Thumb" in host("probe", f"usdt:{program}:demo:tick", check=False).stderr


@pytest.mark.parametrize("board", ["x86_64", "i386"])
def test_instructions_start_where_objdump_says(host, board):
    program = probed(board)
    listing = run("objdump", "--disassemble=printf_core", "--no-show-raw-insn", program).stdout
    addresses = [int(each, 16) for each in re.findall(r"(?m)^ +(\w+):\t", listing)]
    starts = [each - addresses[0] for each in addresses]
    assert len(starts) > 300
    host("probe", *[f"uprobe:{program}:printf_core+{start}" for start in starts])
    for inside in sorted(set(range(starts[-1])) - set(starts))[::97]:
        assert "middle" in host("probe", f"uprobe:{program}:printf_core+{inside}",
                                check=False).stderr


def test_symbols_may_be_in_a_debug_file_of_the_same_build(host, tmp_path):
    program, bare, debug = probed("x86_64"), tmp_path / "bare", tmp_path / "debug"
    run("objcopy", "--only-keep-debug", program, debug)
    run("strip", "-o", bare, program)
    events = f"uprobe:{PATH}:triple/call-graph=fp/", f"usdt:{PATH}:demo:tick"
    whole = host("probe", "--elf", program, *events).stdout
    assert "name=triple,call-graph=fp/" in whole and whole.count("semaphore=") == 2
    assert host("probe", "--elf", bare, "--debug-file", debug, *events).stdout == whole
    assert "--debug-file" in host("probe", "--elf", debug, *events, check=False).stderr
    assert "build id" in host("probe", "--elf", probed("x86_64", "-DBUILD=2"), "--debug-file",
                              debug, *events, check=False).stderr
