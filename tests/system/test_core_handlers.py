"""--crashes and kernel.core_pattern: cores go where they did, and every setting is put back."""

import re

import pytest

from crashing import PATTERN, PIPE_LIMIT, RING, SHIPPED, crash, crashes, daemon, install
from rig import build
from rig.process import run

HANDLER = '#!/bin/sh\ncat >/tmp/cores/piped; printf "[%s]" "$@" >/tmp/cores/words\n'


def settings(guest):
    return guest.run(f"cat {PATTERN} {PIPE_LIMIT}").stdout


@pytest.fixture
def set_pattern(guest):
    def set_it(pattern):
        guest.run(f"cat >{PATTERN}", input=f"{pattern}\n".encode())
        return settings(guest)

    install(guest)
    guest.run("rm -rf /tmp/cores; mkdir -m 777 /tmp/cores")
    guest.put(HANDLER, "handler")
    yield set_it
    guest.run(f"echo core >{PATTERN}; echo 0 >{PIPE_LIMIT}; echo 0 >/proc/sys/fs/suid_dumpable;"
              "echo 0 >/proc/sys/kernel/core_uses_pid")


def check_core(guest, path):
    """readelf finds all of it."""
    core = guest.get(path)
    listing = run("readelf", "-lnW", core).stdout
    offset, size = re.findall(r"LOAD +(\w+) \w+ \w+ (\w+)", listing)[-1]
    assert "NT_PRSTATUS" in listing and core.stat().st_size == int(offset, 16) + int(size, 16)
    return core.read_bytes()


def take_cores(guest):
    """The owner, mode, size and name of each, with N for a number."""
    listing = guest.run("cd /tmp/cores; find . -type f -exec stat -c '%U %G %a %s %n' {} + | sort;"
                        "rm -rf ./* ./.[0-9]*").stdout
    return re.sub(r"(?<=[-.])\d+", "N", listing)


@pytest.mark.guests("x86_64", "arm")
def test_a_pipe_gets_the_whole_core_and_its_words(guest, host, set_pattern):
    before = set_pattern("| /tmp/handler -s%s %e  100%%")
    guest.run("cp /usr/bin/fatal '/tmp/a b'")
    with daemon(guest):
        crash(guest, "'/tmp/a b' segv")
        guest.wait_until("[ -s /tmp/cores/words ]")
    assert guest.read("/tmp/cores/words") == b"[-s11][a b][100%]"
    assert b"ADGJMPSV" in check_core(guest, "/tmp/cores/piped")
    assert settings(guest) == before
    assert [each["task"] for each in crashes(host, guest.get(RING))] == ["a b"]


@pytest.mark.parametrize("pattern, uses_pid", [("core", 0), ("core", 1), ("%e", 0), ("", 1),
                                               ("/tmp/cores/my %e-%p.%s%%", 1)])
def test_files_are_as_the_kernel_writes_them(guest, set_pattern, pattern, uses_pid):
    def dump():
        guest.run("cd /tmp/cores; mkdir -m 777 user small box; mkdir closed none box/tmp;"
                  "mkdir box/tmp/cores; cp /usr/bin/fatal box/x; cp box/x '/tmp/|reboot';"
                  "(cd none; ulimit -c 0; fatal segv); ulimit -c unlimited; '/tmp/|reboot' segv;"
                  "(cd small; echo 0 >/proc/self/coredump_filter; fatal abort);"
                  "for d in user closed; do su user -c \"cd /tmp/cores/$d; fatal segv\"; done;"
                  "chroot box /x segv; rm box/x")
        return take_cores(guest)

    before = set_pattern(pattern)
    guest.run(f"echo {uses_pid} >/proc/sys/kernel/core_uses_pid")
    by_kernel = dump()
    with daemon(guest):
        assert "mote" in settings(guest)
        assert dump() == by_kernel and "user user" in by_kernel
    assert settings(guest) == before


def test_a_file_is_whole_sparse_and_within_its_limit(guest, set_pattern):
    set_pattern("/tmp/cores/%s")
    with daemon(guest):
        guest.run("ulimit -c unlimited; fatal segv; ulimit -c 16; fatal abort", check=False)
    assert b"ADGJMPSV" in check_core(guest, "/tmp/cores/11")
    whole, cut = ([int(number) for number in line.split()]
                  for line in guest.run("stat -c '%s %b' /tmp/cores/11 /tmp/cores/6").lines)
    assert whole[1] * 512 < whole[0] / 2 and 0 < cut[1] <= 16


def test_a_setuid_program_follows_suid_dumpable(guest, host, set_pattern):
    set_pattern("/tmp/cores/%e")
    guest.run("cp /usr/bin/fatal /usr/bin/setuid; chmod 4755 /usr/bin/setuid")
    command = "ulimit -c unlimited; su user -c 'setuid abort'; true"
    with daemon(guest):
        guest.run(command)
        assert not take_cores(guest)
        guest.run(f"echo 2 >/proc/sys/fs/suid_dumpable; {command}")
        assert re.fullmatch(r"root \w+ 600 \d+ ./setuid\n", take_cores(guest))
    assert [each["count"] for each in crashes(host, guest.get(RING))] == [1]


@pytest.mark.parametrize("signal", ["KILL", "SEGV"])
def test_a_recorder_that_dies_leaves_no_harm(guest, set_pattern, signal):
    def start_and_kill():
        guest.run(f"rm -f {RING}; mote start -c crashes.conf; grep -q mote {PATTERN};"
                  f"kill -{signal} $(pidof mote)")
        guest.wait_until("! pidof mote")

    before = set_pattern("/tmp/cores/%e")
    guest.put(SHIPPED, "crashes.conf")
    start_and_kill()
    with daemon(guest):
        assert settings(guest).count("mote") == 1
    assert settings(guest) == before

    start_and_kill()
    guest.run("ulimit -c unlimited; fatal segv", check=False)
    check_core(guest, "/tmp/cores/fatal")
    assert settings(guest) == before
    victim = "mote" if signal == "SEGV" else "fatal"
    assert re.search(rf"{victim}\[\d+\] crashed with signal 11", guest.run("dmesg").stdout)


def test_a_pattern_that_is_set_later_is_followed(guest, host, set_pattern):
    with daemon(guest):
        set_pattern("|/tmp/handler later")
        guest.wait_until(f"grep -q 'mote.*later' {PATTERN}")
        crash(guest, "fatal segv")
        guest.wait_until("[ -s /tmp/cores/words ]")
    assert settings(guest) == "|/tmp/handler later\n0\n"
    assert len(crashes(host, guest.get(RING))) == 1


def test_two_recorders_both_get_a_crash(guest, host, set_pattern):
    guest.run(f"echo 4 >{PIPE_LIMIT}")
    before = set_pattern("core")
    with daemon(guest):
        assert guest.run("rm -f second; mote record --crashes -o second fatal abort",
                         check=False).status == 128 + 6
        assert "mote" in settings(guest)
    assert settings(guest) == before
    for ring in RING, "/tmp/second":
        assert len(crashes(host, guest.get(ring))) == 1


def test_what_cannot_be_done_is_said_and_changes_nothing(guest, host, set_pattern):
    def doctor(prefix=""):
        return re.search(r"(?m)^crashes +(.*)", guest.run(f"{prefix} mote doctor; true").stdout)[1]

    room = 127 - len("|/usr/bin/mote core %I ")
    set_pattern("|/tmp/handler".ljust(room, "x"))
    assert doctor() == "ok"
    for namespace in "-fp --mount-proc", "-n":
        assert doctor(f"unshare {namespace}") == "needs root, outside any container"
    assert "MOTE_NO_SYSCTL" in doctor("MOTE_NO_SYSCTL=1")
    guest.run(f"rm -f {RING}; mote record --crashes -o {RING} grep -q '^|/usr.*x$' {PATTERN}")

    before = set_pattern("|/tmp/handler".ljust(room + 1, "x"))
    assert "shorter kernel.core_pattern" in doctor()
    refused = guest.run(f"mote record --crashes -o {RING} true", check=False)
    assert refused.status == 1 and "shorter kernel.core_pattern" in refused.stderr
    with daemon(guest):
        assert settings(guest) == before
    assert "crashes are not caught" in host("info", guest.get(RING)).stdout


def test_no_test_can_touch_this_machine(mote):
    """Nor this one: as root, doctor would mount tracefs."""
    assert re.search(r"(?m)^crashes +needs (MOTE_NO_SYSCTL|CONFIG_)",
                     run(build.program("refuse"), "mount", mote, "doctor", check=False).stdout)


def test_a_program_whose_file_hangs_has_its_crash_and_its_core(guest, host, set_pattern):
    set_pattern("|/tmp/handler")
    guest.program("stuck_open")
    with daemon(guest, "no-samples = yes\ncrashes = yes\n" f"output = {RING}\n"):
        guest.run("stuck_open /usr/bin/fatal >stuck 2>&1")
        crash(guest, "fatal segv")
        guest.wait_until("test -e /tmp/cores/words")
        guest.run("kill $(cat stuck)")
    check_core(guest, "/tmp/cores/piped")
    assert [each["signal"] for each in crashes(host, guest.get(RING))] == ["SIGSEGV"]
