"""--crashes: what is recorded of a fatal signal, and what the host makes of it."""

import re
import shlex

import pytest

from crashing import RING, SHIPPED, crash, crashes, daemon, functions, install
from recordings import info, record_bytes

BELOW = "middle outer main"
# How each dies, its signal, and its innermost frames.
DEATHS = [("segv", "SIGSEGV", f"poke {BELOW}"),
          ("other", "SIGSEGV", f"poke other_caller {BELOW}"),
          ("abort", "SIGABRT", f"abort give_up {BELOW}"),
          ("abort2", "SIGABRT", f"abort give_up_too {BELOW}"),
          ("call", "SIGSEGV", f"0x0 {BELOW}"),
          ("thread", "SIGSEGV", "poke middle outer worker"),
          ("handler", "SIGABRT", f"abort on_fault .*poke {BELOW}"),
          ("overflow", "SIGSEGV", "recurse recurse recurse")]


def check_deaths(guest, host, mote="mote", compat=False):
    symbols = install(guest, compat=compat)
    with daemon(guest, mote=mote):
        guest.run("echo 1 >/proc/sys/kernel/print-fatal-signals")
        crash(guest, *(f"(ulimit -s 256; exec fatal {how} {stale})"
                       for how, _, _ in DEATHS for stale in ("", "stale")))
        guest.run("echo 0 >/proc/sys/kernel/print-fatal-signals")
    ring = guest.get(RING)
    found = sorted(crashes(host, *symbols, ring), key=lambda each: each["first_time_ns"])
    assert [(each["task"], each["signal"], each["count"]) for each in found] == [
        ("fatal", signal, 2) for _, signal, _ in DEATHS]
    for finding, (how, _, frames) in zip(found, DEATHS):
        assert re.match(frames, functions(finding)), how
    assert found[0]["text"] == "fatal crashed: SIGSEGV at 0x120, in poke"
    assert found[5]["text"].endswith("on thread worker")
    assert found[-1]["text"].endswith("a stack overflow, in recurse")

    # With neither names nor unwind tables, the same are alike and the same are apart. Only below a
    # signal handler can the device not tell a stale return address from a caller.
    bare = sorted(crashes(host, ring), key=lambda each: each["first_time_ns"])
    assert [each["count"] for each in bare] in ([2] * len(DEATHS), [2] * 6 + [1, 1, 2])

    shown = host(*shlex.split(found[0]["next"])[1:]).stdout
    assert shown.count("crash: ") == 1 and "SIGSEGV at 0x120 (code 1: nothing is mapped" in shown
    assert re.search(r" sp [0-9a-f]{8}(?s:.*) poke\+0x(?s:.*) main\+0x", shown)
    assert b"ADGJ" not in record_bytes(host, ring)
    return ring


@pytest.mark.guests("*", "x86_64:5.10", "arm64:bare")
def test_each_death_has_its_stack(guest, host):
    ring = check_deaths(guest, host)
    facts = info(host, ring)
    assert sum(moment["kind"] == "crash" for moment in facts["moments"]) == 2 * len(DEATHS)
    assert re.match(r"crash \w{8} of fatal: signal 11", facts["incidents"][0]["reason"])
    kinds = {each["kind"] for each in host("summary", "--json", ring).json()["findings"]}
    assert "trigger" not in kinds
    # Only a command that has the option advises it.
    assert "--sysroot" in host("summary", ring).stderr
    assert "--sysroot" not in host("ends", ring).stderr


@pytest.mark.guests("*")
def test_a_handler_on_its_own_stack_leads_to_the_fault(guest, host):
    symbols = install(guest)
    with daemon(guest):
        crash(guest, "fatal altstack")
    [found] = crashes(host, *symbols, guest.get(RING))
    assert re.match(f"abort on_fault .*poke {BELOW}", functions(found))
    with daemon(guest):
        crash(guest, "(ulimit -s 256; exec fatal overflow-caught)")
    [found] = crashes(host, *symbols, guest.get(RING))
    assert re.match("abort on_fault .*recurse recurse recurse", functions(found))


@pytest.mark.guests("x86_64", "arm64")
def test_a_32_bit_program_on_a_64_bit_kernel(guest, host):
    check_deaths(guest, host, compat=True)


@pytest.mark.guests("arm64:bare")
def test_the_vitals_profile(guest, host):
    check_deaths(guest, host, guest.mote("vitals"))


def test_a_rebuilt_program_has_the_same_key(guest, host):
    rings, symbols = [], []
    for flags in "", "-Os":
        symbols += install(guest, flags=flags)[2:]
        guest.run(f"rm -f {RING}; mote record --crashes --no-samples -o {RING} fatal segv",
                  check=False)
        rings.append(guest.get(RING))
    assert [each["devices"] for each in crashes(host, *symbols, *rings)] == [2]
    assert [each["devices"] for each in crashes(host, *rings)] == [1, 1]


def test_only_the_target_and_its_children_count(guest, host):
    for name in "fatal", "stranger":
        install(guest, name)
    guest.put("touch begun; until [ -e go ]; do sleep 0.05; done; fatal segv; exec fatal abort",
              "/tmp/target")
    for options in "sh target", "--no-samples sh target", "--no-samples -p $!":
        guest.run(f"rm -f begun go {RING}; {'sh target &' * ('-p' in options)}"
                  f"mote record --crashes -o {RING} {options} & "
                  "until [ -e begun ] && grep -q mote /proc/sys/kernel/core_pattern; do sleep 0.05;"
                  "done; stranger segv; touch go; wait")
        found = [(each["task"], each["signal"]) for each in crashes(host, guest.get(RING))]
        assert found == [("fatal", "SIGSEGV"), ("fatal", "SIGABRT")], options


def test_crashes_of_all_sorts_of_processes_at_once(guest, host):
    symbols = install(guest)
    with daemon(guest):
        guest.run("for i in $(seq 30); do fatal abort & done; wait")
        crash(guest, "fatal mappings", "su user -c 'fatal other'")
        guest.run("mkdir -p /tmp/box && cp /usr/bin/fatal /tmp/box/boxed;"
                  "unshare -fpmn chroot /tmp/box /boxed thread", check=False)
        guest.run("fatal wait & until grep -q '(fatal) S' /proc/$!/stat; do sleep 0.05; done;"
                  "kill -BUS $!; wait")
    found = {each["text"]: each for each in crashes(host, *symbols, guest.get(RING))}
    assert found["fatal crashed: SIGABRT, in give_up"]["count"] == 30
    assert "boxed crashed: SIGSEGV at 0x120, in poke, on thread worker" in found
    assert any(re.match(r"fatal crashed: SIG\w+ sent by process \d+", text) for text in found)
    assert sum(each["count"] for each in crashes(host, guest.get(RING))
               if each["task"] == "fatal") == 33


@pytest.mark.parametrize("detail", ["ring", "ram"])
def test_a_crash_loop_leaves_its_first_stack_and_room_for_another(guest, host, detail):
    symbols = install(guest)
    with daemon(guest, SHIPPED.replace("16M", "2M") + f"detail = {detail}\n"):
        guest.run("for i in $(seq 150); do fatal segv; done 2>/dev/null", check=False)
        crash(guest, "fatal abort")
    ring = guest.get(RING)
    assert sum(each["triggers"] for each in info(host, ring)["incidents"]) <= 11
    logbook = ring.with_name("logbook")
    logbook.write_bytes(b"".join(blocks_of_logbook(ring.read_bytes())))
    assert 2 <= host("script", "--crashes", logbook).stdout.count("crash: ") < 150
    for path in ring, logbook:
        loop, other = crashes(host, *symbols, path)
        assert loop["count"] == 150 and functions(loop).startswith(f"poke {BELOW}")
        assert other["count"] == 1 and functions(other).startswith(f"abort give_up {BELOW}")


def blocks_of_logbook(ring):
    for match in re.finditer(b"\xb5mot", ring):
        header = ring[match.start():match.start() + 20]
        if header[9] & 0xc0 == 0x40:
            yield ring[match.start():match.start() + 20 + int.from_bytes(header[10:12], "little")]
