"""mote-host summary -o, driven in a browser."""

import struct

import pytest
from selenium.webdriver import Keys

import synthetic as s
from browser_page import SCRIPT, TASK, Page, distinct_stacks, profile
from recordings import wait_until
from synthetic import LOSS, comm, note, preamble, profile_event, sample
from synthetic import write as write_records
from synthetic_device import BOOTED, DAY, MIB, START, Boot, healthy, write


def troubled(boot):
    """One task works in the first half, and another in the second."""
    late = boot.share > 0.5
    boot.process(TASK, 300, cpu=0.3 * late, anon=boot.noisy((5 + 40 * boot.share) * MIB))
    boot.process("early", 301, cpu=0.3 * (not late))
    boot.sample(*((TASK, 300) if late else ("early", 301)))
    if boot.at(0.25) or boot.at(0.75):
        boot.log((3, SCRIPT) if late else "eth0: link up")


def view(page):
    page.settle()
    return [page.texts(each) for each in ("#period", "#processes td", "#log div", ".frame")]


def drag(page, first, last):
    page.drag(".plot", (first, 0.5), (last, 0.5))


@pytest.mark.parametrize("date", [START, None])
def test_period_is_picked_and_kept_in_the_url(host, browser, tmp_path, date):
    ring = write(tmp_path / TASK, Boot(troubled, date=date, stopped=False),
                 Boot(healthy, 1, DAY, 24, 2, 30.5 * DAY, date))
    host("summary", "-o", tmp_path / "page.html", ring)
    page = Page(browser, tmp_path / "page.html")
    assert page.texts(".finding a") == [
        each["text"] for each in host("summary", "--json", ring).json()["findings"]]
    assert page.texts(".chart span")[0] == f"process[{TASK}].anon"
    assert {TASK, "early"} <= set(page.texts(".frame"))
    assert [line.split("  ")[1] for line in page.texts("#log div")] == [
        "boot 1: recording 1 begins", "eth0: link up", SCRIPT, "boot 1: cut",
        "incident 1: unclean end", "boot 2: recording 2 begins", "boot 2: stopped"]
    whole = view(page)

    drag(page, 0.65, 0.9)
    assert page.texts("#processes td")[:2] == [TASK, "30.0%"]
    assert [line.split("  ")[1] for line in page.texts("#log div")] == [SCRIPT]
    assert TASK in page.texts(".frame") and "early" not in page.texts(".frame")
    picked = view(page)
    browser.refresh()
    assert view(page) == picked
    page.one("#reset").click()
    assert view(page) == whole

    page.one(".frame", "early").click()
    browser.refresh()
    assert "early" in page.texts(".frame") and TASK not in page.texts(".frame")
    page.all(".finding a")[1].click()
    wait_until(lambda: len(page.texts("#log div")) == 1)
    page.press(Keys.ESCAPE)
    assert view(page) == whole
    page.assert_only_text_was_shown()


def test_recording_without_vitals(host, browser, tmp_path):
    ring = write_records(tmp_path / "ring", preamble(1, START), profile_event(1), comm(1, 9, "one"),
                         comm(1, 8, "two"), *(sample(1 + i, 9 - i // 50, 64) for i in range(100)))
    host("summary", "-o", tmp_path / "page.html", ring)
    page = Page(browser, tmp_path / "page.html")
    assert page.texts("#findings-title") == ["No findings"]
    drag(page, 0.7, 0.95)
    assert "two" in page.texts(".frame") and "one" not in page.texts(".frame")
    page.assert_only_text_was_shown()


def test_frames_are_as_wide_as_their_periods(host, browser, tmp_path):
    def weighted(time, tid, period):
        return s.record(9, s.USER_MODE,
                        struct.pack("<QQIIQQQ", s.PROFILE, 1, tid, tid, s.ns(time), 0, period))

    has_period = 0x100
    ring = write_records(
        tmp_path / "ring", preamble(1),
        s.event(1, s.PROFILE, "cycles", 0, 0, 1, s.IP | has_period, flags=1),
        comm(1, 7, "often"), comm(1, 8, "long"),
        *(weighted(2 + i, 7, 100) for i in range(9)), weighted(11, 8, 2700))
    host("summary", "-o", tmp_path / "page.html", ring)
    page = Page(browser, tmp_path / "page.html")
    widths = [page.one(".frame", name).rect["width"] for name in ("long", "often")]
    assert widths[0] / widths[1] == pytest.approx(3, rel=0.05)
    assert "10 samples" in page.text("#flames-title")


def test_a_reboot_is_no_change_of_memory(host, browser, tmp_path):
    def leaking(boot):
        boot.process("leaker", 300, anon=(10 + 20 * (boot.share > 0.5)) * MIB)

    ring = write(tmp_path / "ring", Boot(leaking, length=DAY, readings=24),
                 Boot(leaking, 1, DAY, 24, 2, 1.5 * DAY))
    host("summary", "-o", tmp_path / "page.html", ring)
    cells = Page(browser, tmp_path / "page.html").texts("#processes td")
    assert cells[cells.index("leaker") + 3] == "+40M"


def test_size_is_bounded_and_no_sample_is_lost(host, browser, tmp_path):
    def crowded(boot):
        for i in range(100):
            boot.process(f"app{i}", 300 + i, cpu=boot.noisy(0.005, 0.9),
                         anon=boot.noisy(50 * MIB, 0.5))
        for i in range(20):
            boot.sample(f"task{boot.index}.{i}", 1000 + i)
        boot.log(*((3 + i % 2 * 3, f"{boot.index} " + "chatter " * 30) for i in range(12)))

    host("summary", "-o", tmp_path / "page.html",
         write(tmp_path / "ring", Boot(crowded, readings=999)))
    assert (tmp_path / "page.html").stat().st_size < 5_000_000
    page = Page(browser, tmp_path / "page.html")
    assert "20,000 samples" in page.texts("#flames-title")[0]
    assert "8 more lines are only in the recording" in page.texts("#log div")


def test_folded_frames_keep_their_samples_in_their_periods(host, browser, tmp_path):
    names = [f"function_{i}" for i in range(5000)]
    ring = profile(tmp_path / "ring", [*distinct_stacks(2000, 20, names, "leaf"),
                                       ("app", ["start"], 1000), ("app", ["start", "wide"], 1000)])
    host("summary", "-o", tmp_path / "page.html", ring)
    page = Page(browser, tmp_path / "page.html")
    assert "4,000 samples" in page.text("#flames-title") and "folded" in page.text("#folding")
    for period, above_start in [((0.25, 0.45), "[too narrow]"), ((0.82, 0.98), "wide")]:
        drag(page, *period)
        assert {"[too narrow]", "wide"} & set(page.texts(".frame")) == {above_start}
        page.press(Keys.ESCAPE)
    drag(page, 0.6, 0.7)
    assert page.texts(".frame") == ["all", "app", "start"]


def test_filters_and_losses_are_shown_without_any_sample(host, browser, tmp_path):
    def lossy(boot):
        if boot.at(0.5):
            boot.records.append(note(LOSS, BOOTED + boot.time, 77))

    host("summary", "--since", "2026-03-01 01:00", "-o", tmp_path / "page.html",
         write(tmp_path / "ring", Boot(lossy, length=DAY, readings=24)))
    filters, loss = Page(browser, tmp_path / "page.html").texts("#notes div")
    assert filters == "Filters: --since '2026-03-01 01:00'" and "77 records lost" in loss


def test_misuse(host, tmp_path):
    ring = write(tmp_path / "ring", Boot(healthy, readings=2))
    for words, cure in [(["--json", ring], "send the JSON"), ([ring, ring], "leave out -o")]:
        result = host("summary", "-o", tmp_path / "page.html", *words, check=False)
        assert result.status == 2 and cure in result.stderr
    assert host("summary", "-o", ring, ring, check=False).status
    assert list(tmp_path.iterdir()) == [ring]


def test_tags_are_shown_as_text(host, browser, tmp_path):
    ring = write(tmp_path / "ring", Boot(healthy, 1, DAY, 40, tags={"firmware": "2.3"}),
                 Boot(troubled, 2, DAY, 40, 2, DAY, tags={"firmware": TASK}))
    host("summary", "-o", tmp_path / "page.html", ring)
    page = Page(browser, tmp_path / "page.html")
    assert page.texts("#tags span") == [f"firmware: 2.3, then {TASK}"] and not page.all("img")
    assert page.texts(".finding")
    assert all(f"only firmware {TASK}" in text for text in page.texts(".finding"))
