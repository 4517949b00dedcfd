"""Recordings made record by record, for what no kernel does on demand. Times are in seconds."""

import struct
from functools import cache

from rig import build
from rig.board import NATIVE
from rig.process import ROOT, run

RING, FAST, LOGBOOK, PINNED, RING_STATE = 0x08, 0x20, 0x40, 0x80, 0xc0
EVENT, INFO, CLOCK, FILE, SYMBOL, LOSS, THINNING, MARK, KMSG, TRIGGER, END, VITALS = range(
    0x6d00, 0x6d0c)
ARGUMENT, KEPT_SPAN = 0x6d10, 0x6d11
FLUSH, USE_FORMATS, GO_FAST = bytes(8), 1, 2
KERNEL_MODE, USER_MODE, EXEC = 1, 2, 0x2000
IP, TID, TIME, CPU, RAW, IDENTIFIER = 1, 2, 4, 0x80, 0x400, 0x10000
# The events' indexes.
PROFILE, SWITCH, WAKING, EXECUTION, ENTER, LEAVE = range(6)
PERIOD = 10_000_000

STATES_SINCE_4_14 = "SDTtXZPI"
STATES_OF_4_4 = "SDTtZXxKWPN"


def ns(seconds):
    return round(seconds * 1e9)


def record(kind, misc, body):
    return struct.pack("<IHH", kind, misc, 8 + len(body)) + body


def padded(data):
    return data + bytes(-len(data) % 8)


def side_band(kind, misc, time, body):
    return record(kind, misc, padded(body) + struct.pack("<Q", ns(time)))


def note(kind, time, a=0, b=0, data=b""):
    data = data.encode() if isinstance(data, str) else data
    return side_band(kind, -len(data) % 8, time, struct.pack("<QQ", a, b) + data)


def comm(time, tid, name, misc=0):
    return side_band(3, misc, time, struct.pack("<II", tid, tid) + name.encode() + b"\0")


def fork(time, parent, child):
    return side_band(7, 0, time, struct.pack("<IIIIQ", child, parent, child, parent, ns(time)))


def mapping(time, pid, start, path):
    return side_band(1, USER_MODE, time,
                     struct.pack("<IIQQQ", pid, pid, start, 0x1000, 0) + path.encode() + b"\0")


def sample(time, tid, ip, cpu=0):
    return record(9, KERNEL_MODE if ip >> 63 else USER_MODE,
                  struct.pack("<QQIIQQ", PROFILE, ip, tid, tid, ns(time), cpu))


def tracepoint(index, time, tid, cpu, fields):
    raw = struct.pack("<HHI", 100 + index, 0, tid) + fields
    raw += bytes(-(len(raw) + 4) % 8)
    return record(9, KERNEL_MODE,
                  struct.pack("<QIIQQI", index, tid, tid, ns(time), cpu, len(raw)) + raw)


def switch(time, cpu, before, state, after):
    """Tasks are pairs of a name and a tid."""
    return tracepoint(SWITCH, time, before[1], cpu, struct.pack(
        "<16siiq16sii", before[0].encode(), before[1], 120, state, after[0].encode(), after[1],
        120))


def waking(time, cpu, task):
    return tracepoint(WAKING, time, 0, cpu, struct.pack("<16sii", task[0].encode(), task[1], cpu))


def execution(time, cpu, tid, path, old_tid=None):
    return tracepoint(EXECUTION, time, tid, cpu, struct.pack(
        "<HHii", 20, len(path) + 1, tid, old_tid or tid) + path.encode() + b"\0")


def enter(time, cpu, tid, number, *arguments):
    return tracepoint(ENTER, time, tid, cpu,
                      struct.pack("<7q", number, *arguments, *[0] * (6 - len(arguments))))


def leave(time, cpu, tid, number, result):
    return tracepoint(LEAVE, time, tid, cpu, struct.pack("<qq", number, result))


def event(time, index, name, kind, config, period, fields, flags=0):
    attr = struct.pack("<IIQQQ32x", kind, 64, config, period,
                       fields | IDENTIFIER | TID | TIME | CPU)
    return note(EVENT, time, index, index | flags << 16, attr + name.encode())


def profile_event(time):
    return event(time, PROFILE, "cpu-clock", 1, 0, PERIOD, IP, flags=1)


def tracepoint_event(time, index, name, fields, program='""', system="sched"):
    text, offset = f"name: {name}\nID: {100 + index}\nformat:\n", 0
    for field, size in [("unsigned short common_type", 2), ("unsigned char common_flags", 1),
                        ("unsigned char common_preempt_count", 1), ("int common_pid", 4), *fields]:
        text += "\n" * (offset == 8)
        text += f"\tfield:{field};\toffset:{offset};\tsize:{size};\tsigned:0;\n"
        offset += size
    text += f"\nprint fmt: {program}\n"
    return (event(time, index, f"{system}:{name}", 2, 100 + index, 1, RAW) +
            note(FILE, time, 0, len(text), f"format/{index}\0{text}"))


def scheduler_events(time, letters=STATES_SINCE_4_14):
    flags = ", ".join(f'{{ {1 << bit}, "{letter}" }}' for bit, letter in enumerate(letters))
    return b"".join([
        tracepoint_event(time, SWITCH, "sched_switch", [
            ("char prev_comm[16]", 16), ("pid_t prev_pid", 4), ("int prev_prio", 4),
            ("long prev_state", 8), ("char next_comm[16]", 16), ("pid_t next_pid", 4),
            ("int next_prio", 4)], f'"%s", __print_flags(REC->prev_state, "|", {flags})'),
        tracepoint_event(time, WAKING, "sched_waking",
                         [("char comm[16]", 16), ("pid_t pid", 4), ("int target_cpu", 4)]),
        tracepoint_event(time, EXECUTION, "sched_process_exec",
                         [("__data_loc char[] filename", 4), ("pid_t pid", 4),
                          ("pid_t old_pid", 4)])])


def call_events(time):
    return (tracepoint_event(time, ENTER, "sys_enter", [("long id", 8), ("u64 args[6]", 48)],
                             system="raw_syscalls") +
            tracepoint_event(time, LEAVE, "sys_exit", [("long id", 8), ("long ret", 8)],
                             system="raw_syscalls"))


def preamble(time, date=None, boot="first", more=""):
    """What opens a segment. `date` is that of `time`, in seconds since 1970."""
    return (note(INFO, time, data=f"version=test\nmachine=x86_64\nboot_id={boot}\n{more}") +
            (b"" if date is None else note(CLOCK, time, round(date * 1000) * 1_000_000)))


@cache
def encoder(board=NATIVE):
    sources = [*ROOT.glob("core/codec/*.c"), *ROOT.glob("core/record/*.c"),
               *ROOT.glob("core/tracepoint/*.c"), ROOT / "core/lib/scan.c",
               ROOT / "core/lib/byte_order.c",
               ROOT / "core/block/block.c", ROOT / "core/block/crc32c.c", *ROOT.glob("arch/no_*.c")]
    return build.program("encode", board, "-DMOTE_HOST -w -fno-strict-aliasing -ffunction-sections "
                         "-fdata-sections -Wl,--gc-sections", sources=tuple(sorted(sources)))


def segment(records, version=2, flags=0, recording=1, sequence=0):
    """Its blocks."""
    data = run(encoder(), version, flags, recording, sequence, input=b"".join(records)).data
    blocks, at = [], 0
    while at < len(data):
        size = 20 + struct.unpack_from("<H", data, at + 10)[0]
        blocks.append(data[at:at + size])
        at += size
    return blocks


def write(path, *records):
    """A stream of one segment."""
    path.write_bytes(b"".join(segment(records)))
    return path
