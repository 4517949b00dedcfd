"""'why' and --wall on made-up recordings, and the refusals of --off-cpu."""

import gzip
import random
import struct

import pytest

import synthetic as s
from recordings import stacks
from shipped_device import summarize

WAIT, WAIT_GAP, OWN = 9, 0x6d0f, 8
WOKEN, OPEN, EXITED = 4, 16, 128
ANN, BOB, EVE = 11, 12, 13
SECOND = 10**9


def sample(time, tid, payload):
    raw = struct.pack("<HHI", 0xffff, 0, tid) + payload
    return s.record(9, s.KERNEL_MODE,
                    struct.pack("<QIIQQI", WAIT, tid, tid, s.ns(time), 0, len(raw)) + raw)


def wait(time, tid, active=0, asleep=0, waker=0, flags=0, name=b""):
    return sample(time, tid, struct.pack(
        "<IiQQ16sI16sIiI16sIIIII", flags | WOKEN * bool(waker), 120, asleep * 10**6, 0, name,
        waker, b"", 0, 0, 0, b"", 0, active * 10**6, 0, 0, 0))


@pytest.fixture
def recorded(tmp_path):
    def write(*records, end=s.note(s.END, 100), facts=""):
        return s.write(tmp_path / "waits", s.preamble(1, more=facts),
                       s.event(1, WAIT, "mote:off_cpu", 2, 0xffff, 1, s.RAW, OWN),
                       s.comm(1, ANN, "ann"), s.comm(1, BOB, "bob"), s.comm(1, EVE, "eve"),
                       *records, end)

    return write


def causes(account):
    return {cause["kind"]: cause["time_ns"] / SECOND for cause in account["causes"]}


def test_a_wait_that_was_written_while_it_went_on_counts_once(host, recorded):
    path = recorded(wait(3, ANN, 1, 1, flags=OPEN), wait(4, ANN, 0, 2, flags=OPEN),
                    wait(7, ANN, 0, 5, BOB), wait(9, ANN, 2, flags=EXITED), wait(9, BOB, 8))
    assert stacks(host, path, "--wall", "--comm", "ann") == {"ann;[wait]": 5 * SECOND,
                                                             "ann;[running]": 3 * SECOND}
    answer = host("why", "--json", "--comm", "ann", path).json()
    [cause] = answer["causes"]
    assert (answer["start_ns"], answer["end_ns"]) == (2 * SECOND, 7 * SECOND)
    assert (cause["waits"], cause["open"], causes(cause["by"])) == (1, False, {"running": 5})


def test_a_wall_clock_profile_for_pprof_has_the_tags(host, recorded):
    path = recorded(wait(7, ANN, 1, 5, BOB), facts="tag.firmware=two point three")
    profile = gzip.decompress(host("export", "--wall", "--format", "pprof", "-o", "-", path).data)
    assert all(word in profile for word in (b"[wait]", b"firmware", b"two point three"))


def test_after_a_power_cut_an_open_wait_lasts_to_the_end(host, recorded):
    path = recorded(wait(3, ANN, 1, 1, flags=OPEN), wait(9, BOB, 8), end=b"")
    answer = host("why", "--json", "--comm", "ann", path).json()
    assert answer["open"] and causes(answer) == {"wait": 7}


def test_what_was_written_before_a_loss_was_noticed_does_not_count(host, recorded):
    path = recorded(wait(6, ANN, 1, 4, BOB), s.note(s.LOSS, 7, 5),
                    s.note(WAIT_GAP, 7, s.ns(3), s.ns(7)), wait(9, ANN, 2))
    answer = host("why", "--json", "--comm", "ann", "--time", "1,9", path).json()
    assert causes(answer) == {"lost": 4, "running": 3, "wait": 1}
    assert "bob" not in str(answer)
    assert stacks(host, path, "--wall")["ann;[lost]"] == 4 * SECOND


def test_a_chain_ends_where_it_comes_round(host, recorded):
    path = recorded(wait(5, ANN, 0, 4, BOB), wait(5, BOB, 0, 4, EVE), wait(5, EVE, 0, 4, ANN))
    assert host("why", "--json", "--comm", "ann", path).json()["text"].count("woken by") == 3


def test_names_stay_text(host, recorded):
    path = recorded(wait(5, ANN, 0, 4, BOB, name=b"\033[2J\xff" + b"x" * 11))
    assert "woken by \\x1b[2J\\xffxxxxxxxxxxx," in host("why", "--comm", "ann", path).stdout


@pytest.mark.parametrize("name", ["db: it's $(late)", "[a] took *", "\033[2J"])
def test_the_summary_leads_to_a_late_span_of_any_name(host, recorded, name):
    path = recorded(s.note(s.MARK, 2, ANN, 0, f"B|1|{name}"), wait(5, ANN, 1, 3, BOB),
                    s.note(s.MARK, 5, ANN, 0, "E|1"),
                    s.note(s.TRIGGER, 5, s.ns(4), s.ns(1),
                           f"span:{name} took 3000.000 ms (task {ANN})"), wait(6, BOB, 5))
    [finding] = summarize(host, path)["findings"]
    assert "woken by" in finding["more"].splitlines()[0]


@pytest.mark.parametrize("seed", range(5))
def test_samples_of_any_bytes_still_add_up(host, recorded, seed):
    chance = random.Random(seed)

    def word():
        return chance.choice([0, 0, ANN, BOB, chance.getrandbits(20), chance.getrandbits(32)])

    path = recorded(wait(2, ANN, 1), *(
        sample(2 + i / 10, chance.choice([0, ANN, BOB]),
               b"".join(struct.pack("<I", word()) for _ in range(chance.choice([1, 27, 27, 27]))))
        for i in range(200)))
    answer = host("why", "--json", "--tid", ANN, "--time", "1,30", path).json()
    assert sum(cause["time_ns"] for cause in answer["causes"]) == answer["time_ns"]
    assert 0 < stacks(host, path, "--wall", "--tid", ANN).total()


def test_a_recording_of_every_switch_serves_too(host, tmp_path):
    idle, ann, bob = ("swapper", 0), ("ann", ANN), ("bob", BOB)
    path = s.write(tmp_path / "switches", s.preamble(1), s.scheduler_events(1),
                   s.switch(1, 0, idle, 0, ann), s.switch(2, 0, ann, 1, bob), s.waking(3, 0, ann),
                   s.switch(7, 0, bob, 1, ann), s.switch(9, 0, ann, 1, idle), s.note(s.END, 100))
    answer = host("why", "--json", "--comm", "ann", path).json()
    assert causes(answer) == {"runnable": 4, "wait": 1}
    assert "the CPU was held for 4.00 s by bob" in answer["text"]
    assert stacks(host, path, "--wall", "--comm", "ann").total() == 8 * SECOND


@pytest.mark.parametrize("options, status, words", [
    ((), 2, "--comm"), (("--comm", "nobody"), 1, "no waits of a task"),
    (("--span", "frame"), 1, "no span 'frame'"),
    (("--comm", "ann", "--time", "500,600"), 1, "no waits of a task")])
def test_why_says_what_it_lacks(host, recorded, options, status, words):
    result = host("why", *options, recorded(wait(5, ANN, 0, 4)), check=False)
    assert result.status == status and words in result.stderr


@pytest.mark.parametrize("command", ["why --comm ann", "report --wall", "flamegraph --wall -o -"])
def test_a_profile_alone_has_no_waits(host, tmp_path, command):
    path = s.write(tmp_path / "profile", s.preamble(1), s.profile_event(1), s.sample(2, ANN, 1))
    result = host(*command.split(), path, check=False)
    assert result.status == 1 and "record with --off-cpu" in result.stderr


@pytest.mark.parametrize("options, words", [
    ("--off-cpu=soon", "such as 500us"), ("--off-cpu=2h", "up to 1m"),
    ("--off-cpu --no-samples --kmsg", "leave out either"), ("--off-cpu -k perf", "-k perf")])
def test_off_cpu_refuses_before_it_opens_anything(mote, tmp_path, options, words):
    result = mote("record", "-o", tmp_path / "ring", *options.split(), "--", "true", check=False)
    assert result.status == 2 and words in result.stderr
