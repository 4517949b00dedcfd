"""Call chains: words in them that are no callers, and callers that come by other ways."""

import struct

import pytest

import synthetic as s
from recordings import info, record_bytes, share, stacks
from rig import build
from rig.process import run

CALLCHAIN, BRANCHES, ANY_BRANCH, CALL_STACK, HW_INDEX = 0x20, 0x800, 8, 1 << 11, 1 << 17
KERNEL, USER, DEFERRED = (2 ** 64 - n for n in (128, 512, 640))
PID, IN_KERNEL, BASE = 7, 0xffffffff81000010, 0x400000
CALLERS = "chain_variable", "chain_outer", "main"


@pytest.fixture(scope="module")
def program():
    return build.program("chain")


@pytest.fixture(scope="module")
def at(program):
    """An address in each function's first instructions."""
    symbols = run("nm", "--defined-only", program).lines
    return {name: int(address, 16) + 1
            for address, _, name in (line.split() for line in symbols)}


def words(*values):
    return struct.pack(f"<{len(values)}Q", *values)


def sample(time, chain, rest=b""):
    ip = IN_KERNEL if chain[0] == KERNEL else chain[1]
    return s.record(9, s.KERNEL_MODE if chain[0] == KERNEL else s.USER_MODE, struct.pack(
        "<QIIQ", ip, PID, PID, s.ns(time)) + words(len(chain), *chain) + rest)


def imported(host, path, program, records, fields=0, branches=0):
    """As from a pipe, with an attr that is longer than that of Linux 6.12."""
    attr = struct.pack("<IIQQQ40xQ64x", 1, 144, 0, 1, s.IP | s.TID | s.TIME | CALLCHAIN | fields,
                       branches)
    mapping = struct.pack("<IIQQQ", PID, PID, BASE, 1 << 20, 0) + f"{program}\0".encode()
    host("import", "-o", path, "-", input=b"".join([
        b"PERFILE2", words(16), s.record(64, 0, attr),
        s.record(3, 0, struct.pack("<II8s", PID, PID, b"app")),
        s.record(1, s.USER_MODE, s.padded(mapping)), *records]))
    return path


@pytest.mark.guests("x86_64", "i386", "arm64", "arm", "riscv64")
def test_a_word_that_is_no_caller_stays_on_the_device(guest, host):
    def sampled(mote):
        guest.run(f"{mote} record -g -e cpu-clock:u -F 499 -o - {guest.program('false_caller')} "
                  "300 >/tmp/chains")
        return guest.get("/tmp/chains")

    scrubbed, as_it_came = sampled("mote"), sampled(guest.mote("tiny"))
    assert b"ADGJ" in record_bytes(host, as_it_came) and b"ADGJ" not in record_bytes(host, scrubbed)
    hottest = [stacks(host, ring, "--sysroot", guest.sysroot).most_common(1)[0][0]
               for ring in (scrubbed, as_it_came)]
    assert hottest[0] == hottest[1] and ";main;" in hottest[0] and hottest[0].endswith(";leaf")


@pytest.mark.parametrize("mode", ["fp", "dwarf"])
@pytest.mark.parametrize("counts", [[20000], [6000, 6000]], ids=["alone", "together"])
def test_mappings_that_exceed_the_table_are_counted_and_not_repeated(mote, host, tmp_path, mode,
                                                                     counts):
    ring, program = tmp_path / "ring", build.program("many_maps")
    mote("record", "-e", "cpu-clock:u", "-F", 199, "--call-graph", mode, "-m", "8M", "-o", ring,
         "sh", "-c", "".join(f"{program} {count} 0 500 & " for count in counts) + "wait")
    facts = info(host, ring)
    assert facts["unnamed"] and not facts["wrapped"] and not facts["lost"]
    assert share(stacks(host, ring), "burn") > 0.5
    assert host("dump", ring).stdout.count("MMAP2") < 5 * sum(counts)


@pytest.mark.parametrize("has_index", [False, True])
def test_branch_records_are_callers(host, program, at, tmp_path, has_index):
    def calls(*names):
        return words(len(names), *[5] * has_index,
                     *(word for name in names for word in (at[name], at["chain_leaf"], 0)))

    ring = imported(host, tmp_path / "ring", program, [
        sample(1, [USER, at["chain_leaf"], at["chain_handler"]], calls(*CALLERS)),
        sample(2, [KERNEL, IN_KERNEL, USER, at["chain_leaf"]], calls(*CALLERS)),
        sample(3, [KERNEL, IN_KERNEL], calls(*CALLERS)),
        sample(4, [USER, at["chain_leaf"], at["main"]], calls()),
        sample(5, [USER, at["chain_leaf"]], calls(*["chain_outer"] * 32)),
    ], BRANCHES, CALL_STACK | HW_INDEX * has_index)
    whole = "app;main;chain_outer;chain_variable;chain_leaf"
    assert stacks(host, ring) == {
        whole: 1, f"{whole};[kernel]_[k]": 1, "app;[kernel]_[k]": 1, "app;main;chain_leaf": 1,
        "app;[incomplete];" + "chain_outer;" * 32 + "chain_leaf": 1}
    assert "no more branch records" in host("report", ring).stdout


def test_other_branch_records_are_not(host, program, at, tmp_path):
    taken = sample(1, [USER, at["chain_leaf"]], words(1, at["main"], at["chain_leaf"], 0))
    ring = imported(host, tmp_path / "ring", program, [taken], BRANCHES, ANY_BRANCH)
    assert stacks(host, ring) == {"app;chain_leaf": 1}


def test_deferred_chains_join_their_samples(host, program, at, tmp_path):
    def deferred(cookie, *names, count=None):
        return s.record(22, s.USER_MODE, words(cookie, count or len(names), *map(at.get, names)))

    ring = imported(host, tmp_path / "ring", program, [
        *(sample(time, [KERNEL, IN_KERNEL, DEFERRED, cookie])
          for time, cookie in enumerate([1 << 32, 3 << 32, 1 << 32, 5 << 32, 7 << 32], 1)),
        deferred(3 << 32, "chain_outer", "main"), deferred(1 << 32, "chain_leaf", *CALLERS),
        deferred(7 << 32, "main", count=2 ** 61)])
    expected = {"app;main;chain_outer;chain_variable;chain_leaf;[kernel]_[k]": 2,
                "app;main;chain_outer;[kernel]_[k]": 1, "app;[incomplete];[kernel]_[k]": 2}
    assert stacks(host, ring) == expected
    assert "deferred and never came" in host("report", ring).stdout
    assert "cookie=0x300000000 frames=2" in host("dump", ring).stdout

    host("export", "--format", "perf", "--time", "0,", "-o", tmp_path / "perf.data", ring)
    host("import", "-o", tmp_path / "again", tmp_path / "perf.data")
    assert stacks(host, tmp_path / "again") == expected


@pytest.mark.guests("x86_64:newest")
def test_the_chains_that_a_kernel_defers(guest, host, tmp_path):
    guest.run(guest.program("deferring") + " >/tmp/deferred")
    host("import", "-o", tmp_path / "ring", guest.get("/tmp/deferred"))
    assert host("dump", tmp_path / "ring").stdout.count("CALLCHAIN_DEFERRED") > 20
    weights = stacks(host, tmp_path / "ring", "--sysroot", guest.sysroot)
    assert share(weights, "main;defer_outer;defer_leaf") > 0.8
