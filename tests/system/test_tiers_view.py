"""Reading a ring with tiers: which tier a view uses, dates, incidents. The rings are made up."""

import json
import random
import re
from collections import Counter
from datetime import datetime, timezone

import pytest

import synthetic as s
import synthetic_vitals
from recordings import info

NEW_YEAR = datetime(2026, 1, 1, tzinfo=timezone.utc).timestamp()
DAY = 86400
TASKS = {11: "early", 12: "late"}
THINNING = 10
LOSS_KERNEL, LOSS_LOGBOOK = 0, 5


def date(seconds):
    """So long after the new year."""
    return datetime.fromtimestamp(NEW_YEAR + seconds, timezone.utc).strftime("%Y-%m-%dT%H:%M:%SZ")


def date_ns(seconds):
    return (int(NEW_YEAR) + seconds) * 10**9


def floor_ms(time):
    return s.ns(time) // 10**6 / 1000


class Boot:
    """A recording from 100 s to `end`, with ten samples a second: of "early", and from 150 s on of
    "late". Its detail has a segment for each 10 s. `day` is the date of its time 0."""

    def __init__(self, number=1, day=0, end=200, clean=True, boot=None, lines=(), facts=""):
        self.number, self.end, self.clean, self.facts = number, end, clean, facts
        self.origin = 0 if day is None else NEW_YEAR + day * DAY
        self.boot = boot or f"boot-{number}"
        # Each is a time, and then the other arguments of note().
        self.lines = list(lines)
        self.samples = [100.0504 + i / 10 for i in range((end - 100) * 10)]

    def opening(self, time):
        return [s.preamble(time, self.origin + time, self.boot, self.facts), s.profile_event(time),
                *(s.comm(time, tid, name) for tid, name in TASKS.items())]

    def body(self, samples, lines, stamp):
        timed = [(time, s.sample(stamp(time), 11 if time < 150 else 12, 0x1000))
                 for time in samples]
        timed += [(time, s.note(kind, stamp(time), *rest)) for time, kind, *rest in lines]
        return [record for _, record in sorted(timed, key=lambda pair: pair[0])]

    def detail(self, start, flags=0, sequence=None):
        inside = self.body([time for time in self.samples if start <= time < start + 10],
                           [line for line in self.lines if start <= line[0] < start + 10], float)
        last = [s.note(s.END, self.end)] * (self.clean and start + 10 == self.end)
        # Two blocks, so that a segment which is gone leaves a gap of more than one.
        return s.segment([*self.opening(start), *inside[:50], s.FLUSH, *inside[50:], *last], 2,
                         s.RING | flags, self.number,
                         (start - 100) // 5 if sequence is None else sequence)

    def logbook(self, lines=None, more=()):
        lines = self.lines if lines is None else lines
        body = self.body(self.samples[4::THINNING], lines, floor_ms)
        return s.segment([*self.opening(100), s.note(s.INFO, 100, data="time_resolution=1000000"),
                          s.note(s.THINNING, 100, THINNING), *body, *more,
                          *[s.note(s.END, self.end)] * self.clean],
                         2, s.RING | s.LOGBOOK, self.number)

    def blocks(self, detail=(), pinned=()):
        return [*self.logbook(), *(block for start in detail for block in self.detail(start)),
                *(block for start in pinned for block in self.detail(start, s.PINNED))]


def trigger(time, reason, before=2, after=3):
    return time, s.TRIGGER, s.ns(before), s.ns(after), reason


def mark(time, text):
    return time, s.MARK, 1, 0, text


@pytest.fixture
def ring(tmp_path):
    def write(*blocks):
        """In a ring with tiers, a block's place says nothing."""
        blocks = [block for part in blocks for block in part]
        random.Random(1).shuffle(blocks)
        (tmp_path / "ring").write_bytes(b"".join(blocks))
        return tmp_path / "ring"

    return write


def weights(host, path, *options):
    """The samples that each task's stored ones stand for."""
    rows = [line.split() for line in host("report", "--sort", "task", *options, path).lines]
    return {row[2]: int(row[1]) for row in rows if row[0] != "#"}


def said(host, path, kind, *options):
    return re.findall(rf"([\d.]+): {kind}: (.*)", host("script", *options, path).stdout)


@pytest.fixture
def history(ring):
    """Three boots, ten days apart. The second is cut off; only the third has detail left over."""
    crashes = [trigger(time, f"log:*segfault* matched: app[{time}]: segfault")
               for time in (115, 116, 135, 145, 175)]
    return ring(Boot(1, 0, lines=crashes).blocks(pinned=[110, 170]),
                Boot(2, 10, clean=False).blocks(pinned=[190]),
                Boot(3, 20, lines=[trigger(185, "vitals:mem.available<10%: it is at 9%")])
                .blocks(detail=[180, 190], pinned=[180]))


@pytest.mark.parametrize("detail, pinned", [
    ([], []), ([180, 190], []), ([190], [110, 120, 160]), ([170, 180, 190], [170, 180]),
    (range(100, 200, 10), [])])
def test_each_sample_counts_once_whatever_detail_is_left(host, ring, detail, pinned):
    path = ring(Boot().blocks(detail, pinned))
    seconds = 10 * len({*detail, *pinned})
    report = host("report", path)
    assert weights(host, path) == {"early": 500, "late": 500}
    assert f"{10 * seconds} of the detail and {100 - seconds} of the logbook" in report.stdout
    assert ("may be off by" in report.stdout) == (seconds < 100)
    assert re.fullmatch(r".*ring: used the .*\n", report.stderr)
    assert ("used the detail" in report.stderr, "the logbook" in report.stderr) == (
        seconds > 0, seconds < 100)
    facts = info(host, path)
    assert (facts["gaps"], facts["damaged_bytes"], facts["complete"]) == (0, 0, True)
    assert facts["logbook_samples"] == 100 - seconds and "time_resolution" not in facts["facts"]


def test_script_says_where_the_detail_begins_and_ends(host, ring):
    changes = said(host, ring(Boot().blocks([190], [110, 120])), "tier")
    assert [(round(float(time)), text) for time, text in changes] == [
        (110, "the detail begins"), (130, "the detail ends"), (190, "the detail begins")]


def test_a_line_shows_once_even_in_the_millisecond_in_which_the_detail_begins_or_ends(host, ring):
    lines = [mark(105.0001, "logbook"), mark(109.9996, "before"), mark(110.0004, "first"),
             *[mark(115.0004, "twice")] * 2, mark(119.9996, "last"), mark(120.0004, "after")]
    boot = Boot(lines=[*lines, mark(116, "over budget")])
    path = ring(boot.logbook([*lines, (117, s.LOSS, 1, LOSS_LOGBOOK)]), boot.detail(110, s.PINNED))
    assert Counter(text for _, text in said(host, path, "mark")) == Counter(
        line[-1] for line in boot.lines)
    assert ("115.000400", "twice") in said(host, path, "mark")
    assert said(host, path, "loss") == [
        ("117.000000", "the logbook had no room for 1 line of the log, marks and triggers")]
    assert "no room for 1 line" in host("report", path).stderr


def test_a_loss_that_both_tiers_report_counts_once(host, ring):
    boot = Boot(lines=[(112, s.LOSS, 30, LOSS_KERNEL), (195, s.LOSS, 5, LOSS_KERNEL)])
    logbook = boot.logbook([(140, s.LOSS, 30 + 7, LOSS_KERNEL), (199, s.LOSS, 5, LOSS_KERNEL)])
    assert info(host, ring(logbook, boot.detail(110, s.PINNED), boot.detail(190)))["lost"] == 42


def test_the_logbook_fills_in_for_damaged_detail(host, ring):
    boot = Boot()
    first, second = boot.detail(180)
    spoilt = second[:-1] + bytes([second[-1] ^ 1])
    path = ring(boot.blocks([170, 190]), [first, spoilt])
    assert weights(host, path) == {"early": 500, "late": 500}
    assert info(host, path)["damaged_bytes"] == len(second)
    assert "damage" in host("report", "--since", date(186), "--until", date(188), path).stderr
    assert "damage" not in host("report", "--until", date(150), path).stderr


@pytest.mark.parametrize("seed", range(10))
def test_no_loss_of_detail_changes_the_weights_or_the_lines(host, ring, seed):
    dice = random.Random(seed)
    boot = Boot(lines=[mark(dice.uniform(100, 200), f"line {i}") for i in range(20)])
    boot.lines.sort()
    blocks = [block for start in range(100, 200, 10) for flags in (0, s.PINNED)
              for block in boot.detail(start, flags) if dice.random() < 0.4]
    path = ring(boot.logbook(), blocks)
    # A block may end anywhere between two of the logbook's samples.
    assert sum(weights(host, path).values()) == pytest.approx(1000, abs=2 * THINNING)
    assert [text for _, text in said(host, path, "mark")] == [line[-1] for line in boot.lines]


def test_windows_from_ram_have_breaks_although_their_blocks_follow_each_other(host, ring):
    boot = Boot(lines=[trigger(115, "one", 5, 5), trigger(175, "two", 15, 5)], facts="detail=ram")
    path = ring(boot.logbook(), *(boot.detail(start, s.PINNED, 2 * index)
                                  for index, start in enumerate([110, 160, 170])))
    assert weights(host, path) == {"early": 500, "late": 500}
    assert [round(float(time)) for time, _ in said(host, path, "tier")] == [110, 120, 160, 180]
    assert info(host, path)["tiers"]["incidents"]["duration_ns"] == pytest.approx(30e9, rel=0.01)


def test_each_tier_keeps_its_own_names(host, ring):
    """The logbook names a task once in a segment, whatever a stretch of detail says in between."""
    boot = Boot()
    renamed = s.segment([*boot.opening(120), s.comm(120, 11, "passing"), s.sample(120.01, 11, 1)],
                        2, s.RING | s.PINNED, sequence=4)
    assert weights(host, ring(boot.logbook(), renamed)) == {"early": 500, "late": 500, "passing": 1}


def test_an_hour_long_ago_gets_its_shares_from_the_logbook(host, history):
    period = ("--since", date(10 * DAY + 140), "--until", date(10 * DAY + 180))
    assert weights(host, history, *period) == {"early": 100, "late": 300}
    report = host("report", *period, history)
    assert ("rest on 40 stored samples, 0 of the detail and 40 of the logbook, "
            "and may be off by 15.5 points") in report.stdout
    assert report.stderr.endswith("recording 2: used the logbook, for 40.0 s: "
                                  "no detail is left of that time\n")


@pytest.mark.parametrize("options, early, late", [
    ("", 500, 500), ("--recording all", 1500, 1500),
    ("--recording ALL --since 2026-01-05", 1000, 1000),
    (f"--since {date(10 * DAY + 190)} --until {date(20 * DAY + 110)}", 100, 100),
    (f"--until {date(120)}", 200, 0), (f"--recording -1 --until {date(10 * DAY + 120)}", 200, 0),
    (f"--recording -2 --since {date(190)}", 0, 100), ("--incident 1", 60, 0),
    ("--incident 1 --time +1s,", 50, 0), ("--incident 3", 100, 500)])
def test_filters_pick_recordings_and_periods(host, history, options, early, late):
    assert Counter(weights(host, history, *options.split())) == +Counter(early=early, late=late)


@pytest.mark.parametrize("text", [
    "2026-01-01 00:02", " 2026-01-01t00:02:00z ", "2026-01-01  0:02:00.000 UTC",
    "2026-01-01T01:02+01:00", "2025-12-31 19:02 -0500", f"@{int(NEW_YEAR) + 120}"])
def test_dates_are_taken_as_people_type_them(host, history, text):
    assert weights(host, history, "--until", text) == {"early": 200}


@pytest.mark.parametrize("options, status, text", [
    ("--since tuesday", 2, "give a date in UTC"), ("--until 2026-02-30", 2, "bad value"),
    ("--since 2026-01-01 --until 2026-01-01", 2, "the start of that day"),
    ("--since 2026-01-02 --until 2026-01-03", 1, "from 2026-01-01T00:01:40"),
    ("--since 9999-01-01", 1, "nothing of that time"), ("--until 1969-01-01", 2, "--until"),
    ("--incident 5", 1, "its last is 4"), ("--incident 0", 2, "they start at 1"),
    ("--incident 1 --recording 2", 2, "only --incident"), ("--recording -3", 1, "no recording -3"),
    ("--recording last", 2, "'all'")])
def test_a_bad_choice_is_refused_with_its_cure(host, history, options, status, text):
    result = host("report", *options.split(), history, check=False)
    assert result.status == status and text in result.stderr and not result.stdout


@pytest.mark.parametrize("view", [
    "report", "script", "trace", "dump", "info", "flamegraph -o -", "timeline -o -",
    "export -f folded", "export -f pprof -o -", "export -f perfetto -o -", "export -f perf -o -"])
def test_every_view_takes_the_filters(host, history, view):
    choices = ["", f"--recording -1 --until {date(10 * DAY + 160)}", "--incident 1",
               f"--until {date(120)}", "--recording all"]
    if "perf " in view:
        assert "add --recording" in host(*view.split(), *choices.pop().split(), history,
                                         check=False).stderr
    # A page names its filters, whether or not it has obeyed them.
    outputs = [re.sub(rb'"filters":.*?"notes":\[.*?\]', b"",
                      host(*view.split(), *choice.split(), history).data) for choice in choices]
    assert all(outputs) and len(set(outputs)) == len(choices)


def test_script_and_perfetto_put_recordings_one_after_another(host, history):
    lines = host("script", "--date", "--recording", "all", history).lines
    dates = [found[0] for line in lines if (found := re.search(r"2026\S+Z", line))]
    assert dates == sorted(dates) and dates[-1].startswith("2026-01-21")
    assert [line.split(",")[0] for line in lines if line[0] == "#"] == [
        f"# recording {number}" for number in (1, 2, 3)]
    page = host("timeline", "-o", "-", "--recording", "all", history).stdout
    assert float(re.search(r'"length": ?([\d.e+]+)', page)[1]) == pytest.approx(
        (20 * DAY + 100) * 1e9, abs=2e9)


def test_diff_compares_an_incident_with_another_recording(host, history):
    lines = host("diff", "-s", "task", "--baseline", "-1", "--incident", 1, history, history).lines
    row = next(line for line in lines if "early" in line)
    assert re.findall(r"[\d.]+", row) == ["50.00", "50.00", "100.00"]


def test_perf_gets_the_same_weights(host, tool, ring, tmp_path):
    host("export", "-o", tmp_path / "perf.data", ring(Boot().blocks([190], [110])))
    periods = Counter()
    for line in tool("perf")("script", "-F", "comm,period", "-i", tmp_path / "perf.data").lines:
        periods[line.split()[0]] += int(line.split()[1])
    assert periods == {"early": 500 * s.PERIOD, "late": 500 * s.PERIOD}


def test_info_lists_tiers_boots_and_incidents(host, history):
    facts = info(host, history)
    assert {name: tier["first_date_ns"] for name, tier in facts["tiers"].items()} == {
        "logbook": date_ns(100), "incidents": date_ns(110), "detail": date_ns(20 * DAY + 190)}
    assert [(boot["boot_id"], boot["first_date_ns"], boot["end"]) for boot in facts["boots"]] == [
        ("boot-1", date_ns(100), "stopped"), ("boot-2", date_ns(10 * DAY + 100), "cut"),
        ("boot-3", date_ns(20 * DAY + 100), "stopped")]
    assert [(item["number"], item["recording"], item["kind"], item["triggers"], item["repeats"],
             item["first_of_kind"], item["detail"]) for item in facts["incidents"]] == [
        (1, 1, "log:*segfault*", 2, 3, 1, True), (2, 1, "log:*segfault*", 1, 0, 1, True),
        (3, 2, "unclean end", 0, 0, 3, True), (4, 3, "vitals:mem.available<10%", 1, 0, 4, True)]
    text = host("info", history).stdout
    for line in [f"logbook +{date(100)} +{date(20 * DAY + 200)}",
                 rf"2 +2 +{date(10 * DAY + 100)} +\S+ +cut",
                 f"1 +{date(115)} +1 .*segfault; 2 triggers; 3 repeats up to {date(175)}",
                 f"2 +{date(175)} .*a repeat of 1"]:
        assert re.search(line, text), text
    later = host("info", "--json", "--since", "2026-01-15", history).json()
    assert len(later["boots"]) == 1 and [item["number"] for item in later["incidents"]] == [4]


def test_dates_are_right_when_the_clock_is_set_later(host, ring):
    boot = Boot(day=None, lines=[(185, s.CLOCK, date_ns(185), 1)])
    logbook = boot.logbook([(189, s.CLOCK, date_ns(189), 1)])
    before = boot.detail(180)
    boot.origin = NEW_YEAR
    path = ring(logbook, before, boot.detail(190))
    assert weights(host, path, "--since", date(110), "--until", date(120)) == {"early": 100}
    assert len(said(host, path, "clock")) == 1
    assert info(host, path)["tiers"]["logbook"]["first_date_ns"] == date_ns(100)


def test_a_later_recording_of_the_same_boot_dates_an_earlier_one(host, ring):
    path = ring(Boot(1, None).logbook(), Boot(2, None, boot="same").logbook(),
                s.segment([s.preamble(300, NEW_YEAR + 300, "same")], 2, s.RING | s.LOGBOOK, 3))
    assert [(boot["dated"], boot["first_date_ns"], boot["recordings"])
            for boot in info(host, path)["boots"]] == [
        (False, 100e9, [1]), (True, date_ns(100), [2, 3])]
    report = host("report", "--since", date(110), "--until", date(120), path)
    assert ": 100 samples" in report.stdout and "left out 1 recording made while" in report.stderr
    assert "its clock was never set" in host("info", path).stdout


def test_vitals_come_from_the_logbook_of_each_boot(host, ring):
    def boot(number):
        made = Boot(number, number, lines=[trigger(135, "look", 10, 10)])
        notes = synthetic_vitals.notes([(time, [synthetic_vitals.row("mem", available=time)])
                                        for time in range(110, 200, 10)])
        return [*made.logbook(more=notes), *made.detail(130, s.PINNED), *made.detail(190)]

    def readings(*options):
        found = json.loads(host("vitals", "--json", *options, path).stdout)["readings"]
        return [(reading["recording"], reading["time_ns"] // 10**9) for reading in found]

    path = ring(boot(1), boot(2))
    assert len(readings()) == 9 and len(readings("--recording", "all")) == 18
    assert readings("--since", date(DAY + 185), "--until", date(2 * DAY + 120)) == [
        (1, 190), (2, 110), (2, 120)]
    assert readings("--incident", 1) == [(1, 130), (1, 140), (1, 150)]


def test_a_recording_stays_in_a_ring_that_gets_tiers(host, ring):
    old = Boot(1)
    path = ring(s.segment([*old.opening(100), s.sample(101, 11, 1), s.note(s.END, 102)], 2, s.RING),
                Boot(2, 1).blocks([190]))
    assert weights(host, path, "--recording", "all") == {"early": 501, "late": 500}


def test_a_report_counts_the_recordings_that_hold_each_event(host, tmp_path):
    profile = [s.preamble(1), s.profile_event(1), s.sample(2, 11, 1)]
    one = s.write(tmp_path / "one", *profile)
    two = s.write(tmp_path / "two", *profile, s.scheduler_events(2), s.waking(3, 0, ("a", 1)))
    assert re.findall(r"# (\S+): .*, from (.*)", host("report", "-s", "task", one, two).stdout) == [
        ("cpu-clock", "2 recordings"), ("sched:sched_waking", "1 of 2 recordings")]


def test_abbreviations_of_the_first_release_keep_their_meaning(host, history):
    assert host("report", "--in", history).stdout == host("report", "--inline", history).stdout
