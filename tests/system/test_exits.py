"""Which ends of processes are findings."""

import struct
from signal import SIGABRT, SIGKILL, SIGPIPE, SIGSEGV, SIGTERM

import pytest

from shipped_device import brief, summarize
from synthetic import LOGBOOK, KMSG, note, preamble, segment

EXITS, DATE, DAY = 0x6d0e, 1_800_000_000, 86400
SEGFAULT = "camera[300]: segfault at 0 ip 0000000000401000 sp 00007ffc5e1f3a40 error 6"
KILLED = "Out of memory: Killed process 300 (camera) total-vm:210000kB, anon-rss:184320kB"


def exits(comm, status, count=10, in_a_row=10, life=2, parent="init", time=100):
    """`status` is an exit status, or minus a signal."""
    return note(EXITS, time, status << 8 if status >= 0 else -status, count, struct.pack(
        "<IIIIIIQ16s16s", 300, 1 if parent == "init" else 200, in_a_row, 0, 50_000, 1000,
        round(count * life * 1000), comm.encode(), parent.encode()))


@pytest.fixture
def summary(host, tmp_path):
    """The detail and the logbook both have each record."""
    def of(*records):
        (tmp_path / "ring").write_bytes(b"".join(
            block for tier in (0, LOGBOOK)
            for block in segment([preamble(5, DATE), *records], 2, tier)))
        return summarize(host, tmp_path / "ring")
    return of


@pytest.mark.parametrize("record", [
    exits("grep", 1, 90000, 90000, 0.3, "monitor.sh"),
    exits("curl", 7, 9000, 9000, 0.02, "sh"),
    exits("ping", 1, life=5, parent="sh"),
    exits("backup", 2, 30, 1, 600, "crond"),
    exits("backup", 2, 30, 1, 600),
    exits("upload", 2, 90, 3, 20, "sh"),
    exits("yes", -SIGPIPE),
    exits("sleep", -SIGTERM, parent="sh"),
    exits("httpd", -SIGTERM, life=DAY),
    exits("camera", -SIGKILL, 1, 1),
    exits("rotate", 0, in_a_row=0, life=100),
    exits("", 0, in_a_row=0, parent="")], ids=lambda _: "")
def test_healthy_ends(summary, record):
    assert not summary(record)["findings"]


@pytest.mark.parametrize("record, words", [
    (exits("camera", 1, in_a_row=3, life=0.001), "by init: it exited with 1, after 1"),
    (exits("camera", 1, in_a_row=3, life=0.001, parent="runsv"), "by runsv"),
    (exits("camera", 2, life=3 * DAY), "exited with 2"),
    (exits("camera", 1, parent="loop.sh"), "by loop.sh"),
    (exits("camera", -SIGKILL, life=0.01, parent="sh"), "killed by SIGKILL"),
    (exits("camera", -SIGTERM, life=30), "killed by SIGTERM"),
    (exits("camera", -SIGABRT, in_a_row=1, parent="crond"), "crashed: it was killed by SIGABRT")],
    ids=lambda _: "")
def test_failing_services(summary, record, words):
    result = summary(record)
    finding, = result["findings"]
    assert brief(result) == [("crash", "camera", 10)] and words in finding["text"]
    assert "10 times in 49" in finding["more"]
    assert (finding["first_date_ns"], finding["last_date_ns"]) == (
        (DATE + 45) * 10**9, (DATE + 94) * 10**9)


def test_a_service_is_one_finding_whatever_its_statuses_and_its_name(summary):
    name = "-a,'$(x)\x1b[2J"
    finding, = summary(exits(name, 1), exits(name, -SIGKILL, 25, time=200),
                       exits(name, 1, time=300))["findings"]
    assert finding["count"] == 45 and "SIGKILL" in finding["text"]
    assert len(finding["more"].splitlines()) == 4 and "\x1b" not in str(finding["next"])


@pytest.mark.parametrize("kind, line, signal", [("crash", SEGFAULT, SIGSEGV),
                                                ("oom", KILLED, SIGKILL)], ids=["crash", "oom"])
def test_a_death_that_the_log_explains_is_no_second_finding(summary, kind, line, signal):
    result = summary(note(KMSG, 99, 3, data=line), exits("camera", -signal),
                     exits("camera.sh", 128 + signal))
    assert brief(result) == [(kind, "camera", 1)]
