"""mote-host vitals, on a made-up month with a leak, a crash loop and a busy week."""

import csv
import io
import os
from datetime import datetime, timezone

import pytest

from synthetic import preamble, segment
from synthetic_vitals import notes, row

HOUR, DAY, MIB = 3600, 24, 1 << 20
HOURS = 30 * DAY
START = datetime(2026, 3, 1, tzinfo=timezone.utc).timestamp()
BOOTED = 100
BARS = "▁▂▃▄▅▆▇█"
HOSTILE = '=1+1,"\x1b[2J\udcff'


def busy_hours(hour):
    return min(max(hour - 14 * DAY, 0), 7 * DAY)


def device(hour):
    busy = busy_hours(hour) * HOUR * 900
    job = hour // 4
    return [
        row("mem", total=256 * MIB, available=200 * MIB - hour * MIB / 8),
        row("cpu", id=0, user=busy, idle=hour * HOUR * 1000 - busy),
        row("cpu", id=1, user=0, idle=hour * HOUR * 1000),
        row("net", "eth0", received=(1 << 40) + hour * HOUR * 2048, errors=3 * (hour > 9)),
        row("thermal", "soc", temperature=-1500 if hour == 5 else 40000),
        row("process", "leaky", 20, cpu=hour * 10, anon=4 * MIB + hour * MIB / 8, rss=100 * MIB),
        row("process", "encoder", 21, cpu=busy, anon=30 * MIB + hour % 2 * 4096, rss=40 * MIB),
        row("process", "spiky", 22, cpu=0, anon=(90 if hour == HOURS else 2) * MIB),
        row("process", HOSTILE, 23, cpu=hour * 500),
        row("process", "job", 1000 + job, start=(BOOTED + job * 4 * HOUR - 1) * 1000,
            cpu=(hour % 4 + 1) * 36000, anon=MIB),
        *(row("process", f"idle{i}", 100 + i, cpu=50, anon=MIB, rss=2 * MIB) for i in range(30))]


def recording(hours, number=1, date=START, **options):
    readings = notes([(BOOTED + hour * HOUR, device(hour)) for hour in hours], **options)
    return b"".join(segment([preamble(BOOTED, date, f"boot{number}"), *readings], version=2,
                            recording=number))


@pytest.fixture(scope="module")
def month(tmp_path_factory):
    path = tmp_path_factory.mktemp("vitals") / "month"
    path.write_bytes(recording(range(HOURS + 1)))
    return path


@pytest.fixture
def vitals(host):
    return lambda *words, locale="C.UTF-8", **options: host(
        "vitals", *words, env={**os.environ, "LC_ALL": locale}, **options)


def sections(result):
    """{title: {label: [bars, lowest, mean, highest]}}"""
    found = {}
    for part in result.stdout.split("\n\n")[1:]:
        title, *lines = part.splitlines()
        found[title.split("  ")[0]] = {line.split()[0]: line.split()[1:] for line in lines}
    return found


def series(result, label):
    return [each for each in result.json()["series"] if each["reading"] == label]


def test_one_screen_shows_the_leak_and_the_busy_week(vitals, month):
    result = vitals(month)
    assert len(result.lines) <= 24 and max(map(len, result.lines)) <= 100
    assert "721 readings, from 2026-03-01 00:00:00 to 2026-03-31 00:00:00" in result.stdout
    shown = sections(result)

    assert list(shown["Grew most"]) == ["process[leaky].anon"]
    bars, *numbers = shown["Grew most"]["process[leaky].anon"]
    assert bars == "".join(sorted(bars)) and set(bars) == set(BARS)
    assert numbers == ["4.0M", "49.1M", "94.0M"]

    assert list(shown["Processes"])[:2] == ["process[encoder].cpu", "process[job].cpu"]
    bars, *numbers = shown["Processes"]["process[encoder].cpu"]
    assert numbers == ["0.0%", "21.0%", "90.0%"]
    assert bars.index("█") / len(bars) == pytest.approx(14 / 30, abs=0.05)
    assert bars.count("█") / len(bars) == pytest.approx(7 / 30, abs=0.05)
    assert shown["Processes"]["process[job].cpu"][1:] == ["1.0%"] * 3
    assert shown["System"]["cpu.busy"][1:] == ["0.0%", "10.5%", "45.0%"]
    assert shown["System"]["net[eth0].received"][1:] == ["2.0K/s"] * 3
    assert shown["System"]["net[eth0].errors"][1:] == ["0.0/s", "0.1/d", "3.0/h"]
    assert set(shown["Processes"]["process[job].cpu"][0]) == {"▁"}


def test_what_is_flat_looks_flat_and_ascii_serves_other_locales(vitals, month):
    shown = sections(vitals(month, "-s", "process[encoder]", locale="C"))[""]
    assert set(shown["process[encoder].anon"][0]) == {"_"}
    assert "#" in shown["process[encoder].cpu"][0]


def test_one_reading_gets_a_line_for_each_stretch(vitals, month):
    lines = vitals(month, "--show", " CPU[0].Busy ").lines
    rows = {line[:19].strip(): line[19:].split() for line in lines[4:]}
    assert len(rows) == 21
    assert rows["2026-03-01 00:00:00"][:3] == ["0.0%"] * 3
    assert rows["2026-03-16 00:00:00"][:3] == ["90.0%"] * 3
    assert rows["in all"] == ["0.0%", "21.0%", "90.0%"]


def test_csv_and_json_hold_the_same_exact_values(vitals, month):
    lines = list(csv.DictReader(io.StringIO(vitals(month, "--csv").stdout)))
    result = vitals(month, "--json")
    for label, total in (("process[encoder].cpu", 7 * DAY * HOUR * 900),
                         ("process[job].cpu", HOURS * 36000),
                         ("net[eth0].received", HOURS * HOUR * 2048)):
        assert sum(int(line["growth"]) for line in lines if line["reading"] == label) == total
        assert sum(each["total"] for each in series(result, label)) == total
    assert series(result, "thermal[soc]")[0]["runs"] == [[0, 4, 40], [5, 5, -1.5], [6, HOURS, 40]]
    assert [line for line in lines if line["value"] == "-1.5"] == [{
        "date": "2026-03-01T05:00:00.000000Z", "recording": "1", "uptime_ms": "18100000",
        "reading": "thermal[soc]", "pid": "", "unit": "celsius", "value": "-1.5", "growth": ""}]
    assert result.json()["readings"][5]["date_ns"] == (START + 5 * HOUR) * 10**9


def test_a_name_stays_text(vitals, month):
    label = 'process[=1+1,"\\x1b[2J\\xff].cpu'
    assert label in vitals(month).stdout and series(vitals(month, "--json"), label)
    lines = csv.DictReader(io.StringIO(vitals(month, "--csv", "--show", label).stdout))
    assert {line["reading"] for line in lines} == {label}


def test_comm_leaves_one_program_and_all_about_it(vitals, month):
    assert list(sections(vitals(month, "--comm", "lea*"))["Processes"]) == [
        "process[leaky].cpu", "process[leaky].anon", "process[leaky].rss"]


def test_a_lost_note_costs_no_total_and_is_told(vitals, tmp_path):
    first, second = (notes([(BOOTED + hour * HOUR, device(hour)) for hour in hours], left_out=7)
                     for hours in (range(10), range(10, 20)))
    del first[5]
    (tmp_path / "gap").write_bytes(
        b"".join(segment([preamble(BOOTED), *first, *second], version=2)))
    result = vitals(tmp_path / "gap", "--json")
    assert "4 notes of vitals could not be read" in result.stderr
    assert "up to 7" in result.stderr and "CONFIG_VITALS_PROCESSES" in result.stderr
    assert len(result.json()["readings"]) == 15
    assert series(result, "process[leaky].cpu")[0]["total"] == 190


def test_a_single_reading_without_a_date_is_shown(vitals, tmp_path):
    (tmp_path / "one").write_bytes(recording([0], date=None))
    result = vitals(tmp_path / "one")
    assert "1 reading, from up 1.7m" in result.stdout
    assert sections(result)["System"]["mem.available"][1:] == ["200.0M"] * 3


@pytest.mark.parametrize("words, status, said", [
    (["--show", "memory"], 2, "use one of: load, system, mem,"),
    (["--show", "mem.avail"], 2, "use one of: total, free, available,"),
    (["--show", "mem.free<5"], 2, "'<5' is left over"),
    (["--show", "process[nobody]"], 1, "--show process lists those that it has"),
    (["--show", "disk"], 1, "the device had none"),
    (["--csv", "--json"], 2, "give one of them"),
])
def test_a_mistake_is_refused_with_its_cure(vitals, month, words, status, said):
    result = vitals(month, *words, check=False)
    assert (result.status, result.stdout) == (status, "") and said in result.stderr


def test_a_recording_without_vitals_says_how_to_get_them(vitals, tmp_path):
    (tmp_path / "none").write_bytes(b"".join(segment([preamble(1)])))
    result = vitals(tmp_path / "none", check=False)
    assert result.status == 1 and "record with --vitals" in result.stderr
