"""The timeline in a browser, with names that hold markup."""

import re
from decimal import Decimal

import pytest
from selenium.webdriver import Keys

import synthetic as s
from browser_page import SCRIPT, TASK, Page, schedule


@pytest.fixture
def page(host, browser, tmp_path):
    host("timeline", "-o", tmp_path / "page.html", s.write(tmp_path / "ring", *schedule()))
    return Page(browser, tmp_path / "page.html")


def stretch(page):
    return page.one("#stretch").get_property("value")


def test_a_guest_is_searched(guest, host, browser):
    guest.put("#!/bin/sh\necho '<img src=y> logged' >/dev/kmsg; sleep 0.1; :\n",
              f"/tmp/named/{TASK}")
    guest.run("rm -f /tmp/busy; mote trace -a --syscalls -e 'sched:sched_switch,irq:*' --kmsg "
              "--size 1M -o /tmp/busy /tmp/named/*")
    ring = guest.get("/tmp/busy")
    host("timeline", "-o", ring.with_suffix(".html"), ring)
    page = Page(browser, ring.with_suffix(".html"))
    for words, shown in [("img src=x", TASK), ("src=y", "<img src=y> logged"), ("TIMER", "CPU"),
                         ("clock_nanosleep", "sleep")]:
        page.type("#search", words + Keys.ENTER)
        assert shown in page.text("#picked")
    page.assert_only_text_was_shown()


def test_each_view_is_in_the_url_and_esc_undoes_it_all(page):
    first = page.look()
    for step in [lambda: page.press("w", "W", "d"),
                 lambda: page.press(*[Keys.DOWN] * 4, Keys.RIGHT),
                 lambda: page.press(Keys.ENTER),
                 lambda: page.drag("#scroller", (0.4, 0.5), (0.6, 0.5), shift=True),
                 lambda: page.type("#search", SCRIPT[:20] + Keys.ENTER),
                 lambda: page.type("#search", "running"),
                 lambda: page.one("#longest").click(),
                 lambda: page.type("#filter", "late")]:
        before = page.look()
        step()
        assert page.look() != before
        page.assert_link_gives_the_view()
    link = page.browser.current_url

    for undo in [lambda: page.press("/", Keys.ESCAPE), lambda: page.one("#reset").click()]:
        page.open(link)
        undo()
        assert page.look() == first
    page.open(link.split("#")[0] + "#view=x&span=99_-1&task=99&toggled=99&stretch=1")
    assert page.look() == first
    page.assert_only_text_was_shown()


def test_a_search_visits_every_match(page):
    page.type("#search", "[busybox]")
    assert page.text("#found") == "1 found"
    page.type("#search", "woken by")
    assert page.text("#found") == "3 found"

    # One task starts to run in the very instant in which the other starts to wait.
    page.one("#regex").click()
    page.type("#search", "^running|^waiting")
    visited = []
    for _ in range(int(page.text("#found").split()[0]) + 1):
        page.press(Keys.ENTER)
        visited.append(page.text("#picked"))
    assert len(set(visited)) == len(visited) - 1 > 10 and visited[0] == visited[-1]


def test_the_longest_waits_come_in_turn_and_are_those_of_why(host, page, tmp_path):
    page.type("#filter", "late")
    for place, length, times in [("the longest wait", 45, "1.002000000,1.047000000"),
                                 ("number 2 of the longest waits", 37, "1.062000000,1.099000000")]:
        page.one("#longest").click()
        assert page.text("#picked") == f"late 12: {place} · {length} ms"
        assert stretch(page) == f"--time {times}"
    assert "45.0 ms" in host("why", "--comm", "late", tmp_path / "ring").stdout

    page.press(Keys.ESCAPE)
    while TASK + " 11" not in page.text("#picked").split(" · ")[-1]:
        page.press(Keys.DOWN)
    page.press("l")
    assert page.text("#picked") == f"{TASK} 11: the longest wait · 2 ms"
    page.press(Keys.ESCAPE)
    page.type("#search", "waiting for a CPU")
    page.one("#longest", "Longest match").click()
    assert "37 ms at 1.062000 s" in page.text("#picked")


def test_a_sleep_that_never_ends_is_a_wait(host, browser, tmp_path):
    idle, hung = ("swapper", 0), ("hung", 11)
    ring = s.write(tmp_path / "ring", s.preamble(1, more="cpus=1"), s.scheduler_events(1),
                   s.switch(1, 0, idle, 0, hung), s.switch(2, 0, hung, 1, idle),
                   s.switch(9, 0, idle, 0, ("other", 12)), s.note(s.END, 9))
    host("timeline", "--comm", "hung", "-o", tmp_path / "page.html", ring)
    page = Page(browser, tmp_path / "page.html")
    page.press("l")
    assert stretch(page) == "--time 2.000000000,9.000000000"


@pytest.mark.parametrize("starts, options", [
    ([0.0001], []), ([1_790_000_000], []), ([5, 700], ["--recording", "1"]),
    ([700, 5], ["--recording", "all"]), ([5], ["--time", "+20ms,"]),
], ids=["at boot", "a clock of dates", "not the newest", "two recordings", "a part"])
def test_a_measured_stretch_is_what_report_selects(host, browser, tmp_path, starts, options):
    ring = tmp_path / "ring"
    ring.write_bytes(b"".join(block for number, start in enumerate(starts, 1)
                              for block in s.segment(schedule(start), recording=number)))
    host("timeline", *options, "-o", tmp_path / "page.html", ring)
    page = Page(browser, tmp_path / "page.html")

    def samples(words):
        report = host("report", "-e", "cpu-clock", "-s", "task", *words.split(), ring).stdout
        return int(re.search(r"cpu-clock: (\d+) sample", report)[1])

    def times(words):
        return [Decimal(each) for each in words.split()[-1].split(",")]

    # The whole view, with its margins.
    page.press("m")
    parts = stretch(page).split(" and ")
    assert [samples(each) for each in parts] == (
        [80] if "--time" in options else [100] * (1 + ("all" in options)))

    # To the nanosecond: this span ends with the last sample of a recording.
    page.type("#search", "[busybox]" + Keys.ENTER * len(parts) + Keys.TAB)
    page.press("m")
    assert samples(stretch(page)) == samples(parts[-1])
    first, last = times(stretch(page))
    assert samples(f"{stretch(page).rsplit(',', 1)[0]},{last - Decimal('1e-9')}") == (
        samples(parts[-1]) - 1)

    page.press("f")
    page.drag("#scroller", (0.5, 0.5), (0.7, 0.5), shift=True)
    first, last = times(stretch(page))
    assert float(last - first) * 1000 == pytest.approx(
        float(page.text("#picked").split()[0]), rel=0.001)
    assert samples(stretch(page)) == pytest.approx(float(last - first) * 1000, abs=1)
