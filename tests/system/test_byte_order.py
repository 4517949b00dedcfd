"""A big-endian device stores the bytes that a little-endian one does, and its perf.data imports."""

import re
import signal
import struct

import pytest

import synthetic as s
from either_order import CODE, COMMON, PID, PROFILE, REGS_USER, STACK_USER, TID, Device, every_type
from recordings import background, info, record_bytes, stacks, wait_until
from rig import build
from rig.process import ROOT, run


def test_the_same_records_give_the_same_bytes(host, tool, tmp_path):
    types = {struct.unpack_from("<I", record)[0] for record in every_type("<")}
    notes = re.findall(r"^\tNOTE_\w+", (ROOT / "core/record/note.h").read_text(), re.MULTILINE)
    nr_notes = notes.index("\tNOTE_TYPE_END")
    assert types == {*range(23), *range(s.EVENT, s.EVENT + nr_notes)}, "either_order.py lacks one"

    blocks = s.segment(every_type("<"), 2, 0, 0x01020304, 0x05060708)
    assert {block[9] & s.FAST for block in blocks} == {0, s.FAST}
    big = tool("qemu-mips")(s.encoder("mips"), 2, 0, 0x01020304, 0x05060708,
                            input=b"".join(every_type(">"))).data
    (tmp_path / "big").write_bytes(big)
    assert record_bytes(host, tmp_path / "big") == b"".join(
        record for record in every_type("<") if any(record[:4]))
    assert big == b"".join(blocks)


@pytest.fixture
def motes(mote, tool):
    """A little-endian one and a big-endian one, as commands."""
    return [mote], [tool("qemu-mips"), build.mote("mips")]


@pytest.mark.parametrize("options", [[], "--keep 60s --before 100ms --after 10ms".split()],
                         ids=["plain", "tiers"])
def test_each_goes_on_in_the_ring_of_the_other(motes, host, tmp_path, options):
    ring, turns = tmp_path / "ring", [1, 0, 1, 0]

    def has_readings(number):
        result = host("vitals", "--json", "--recording", number, ring, check=False)
        return not result.status

    # The first two are killed, so that the next finds a journal and an unclean end.
    for number, turn in enumerate(turns, 1):
        with background(*motes[turn], "record", "--no-samples", "--vitals", "100ms", "--flush",
                        "20ms", "--size", "4M", *options, "-o", ring, "sleep", 1000) as recorder:
            wait_until(lambda: has_readings(number), every=0.3)
            if number > 2:
                recorder.send_signal(signal.SIGTERM)
                recorder.wait()

    facts = info(host, ring)
    assert [each["number"] for each in facts["recordings"]] == [1, 2, 3, 4]
    for number, turn in enumerate(turns, 1):
        facts = info(host, ring, "--recording", number)
        assert (facts["complete"], facts["damaged_bytes"]) == (number > 2, 0)
        assert (facts["facts"].get("byte_order") == "big") == turn

    first = run(*motes[1], "send", "--since", 0, ring)
    (tmp_path / "piece").write_bytes(first.data[:len(first.data) // 2])
    assert host("cursor", "-", input=first.data).stdout == first.stderr
    cursor = host("cursor", tmp_path / "piece").stdout.strip()
    for how in [], ["--armor", "--baud", 4000000], ["--since", cursor]:
        little, big = (run(*command, "send", *how, ring) for command in motes)
        assert little.data and (little.data, little.stderr) == (big.data, big.stderr)
    for name, command in zip(("little", "big"), motes):
        run(*command, "send", "-o", tmp_path / name, ring)
    assert (tmp_path / "little").read_bytes() == (tmp_path / "big").read_bytes()


def imported(host, folder, data):
    (folder / "perf.data").write_bytes(data)
    assert "120 samples" in host("import", "-o", folder / "imported", folder / "perf.data").stderr
    assert host("export", "--format", "perf", "-o", "-", folder / "imported").data == data
    return folder / "imported"


@pytest.mark.parametrize("make", [Device.perf_file, lambda device: device.perf_file(long="I"),
                                  Device.perf_pipe], ids=["file", "32-bit", "pipe"])
def test_big_endian_perf_data_imports_as_its_little_endian_twin(host, tmp_path, make):
    def views(order):
        recording = imported(host, tmp_path, make(Device(order, has_ids=True)))
        facts = info(host, recording)["facts"]
        assert facts["hostname"] == "router" and ("byte_order" in facts) == (order == ">")
        return [host("script", recording).stdout,
                host("export", "--format", "perf", "--time", "0,", "-o", "-", recording).data,
                host("export", "--format", "trace.dat", "-o", "-", recording).data]

    assert views(">") == views("<")


def test_perf_reads_the_export_as_it_reads_the_big_endian_file(host, tool, tmp_path):
    # perf 6.1 does not swap KSYMBOL and BPF_EVENT, and gives up at them, as it does at
    # CALLCHAIN_DEFERRED.
    device = Device(">", has_ids=True, without=(17, 18, 22))
    recording = imported(host, tmp_path, device.perf_file())
    host("export", "--format", "perf", "--time", "0,", "-o", tmp_path / "little.data", recording)
    assert (tmp_path / "little.data").read_bytes().startswith(b"PERFILE2")
    theirs, ours = (tool("perf")(
        "script", "--ns", "--show-task-events", "--show-mmap-events",
        "-F", "sw:comm,pid,tid,cpu,time,period,event,ip,addr,dso,brstack,weight,uregs",
        "-F", "trace:comm,pid,tid,cpu,time,event,trace", "-i", tmp_path / name).stdout
        for name in ("perf.data", "little.data"))
    # Nor does it swap the rights of a mapping.
    assert ours.count("hello") == 40 and theirs.replace(": ---p ", ": r-xp ") == ours


def test_a_big_endian_program_gives_names_and_unwinds(host, tool, tmp_path):
    program, device = build.program("own_stack", "mips", frame_pointers=False), Device(">")
    data = tool("qemu-mips")(program).data
    # In the context, the program counter is followed by the 32 registers.
    context, pc, _, *registers = struct.unpack_from(">I32x33Q", data)
    pc, registers = pc % 2 ** 32, [value % 2 ** 32 for value in registers]
    stack = data[4 + registers[28] - context:][:1024]
    fields = COMMON | REGS_USER | STACK_USER
    attr = device.pack("IIQQQ48xQ40x", 1, 128, 0, 1, fields, 0xffffffff)
    made = [
        device.note(s.INFO, b"machine=mips", 0, 0), device.note(s.EVENT, attr + b"cpu-clock", 0, 0),
        device.side_band(3, device.pack("II", PID, TID) + b"app\0"),
        device.side_band(1, device.pack("IIQQQ", PID, TID, CODE, 1 << 20, 0) + b"/own_stack\0",
                         s.USER_MODE),
        device.sample(PROFILE, device.pack("34Q", 1, pc, *registers, len(stack)) + stack +
                      device.pack("Q", len(stack)))]
    (tmp_path / "ring").write_bytes(
        tool("qemu-mips")(s.encoder("mips"), 2, 0, 1, 0, input=b"".join(made)).data)
    [found] = stacks(host, tmp_path / "ring", "--sysroot", program.parent)
    assert found.endswith(";main;outer;middle;leaf") and "[" not in found
