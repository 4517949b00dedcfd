"""The flame graph, of one profile or of a difference, in a browser, with names that hold markup."""

import re
from xml.etree import ElementTree

import pytest
from selenium.webdriver import Keys

import synthetic as s
from browser_page import SCRIPT, TASK, Page, distinct_stacks, profile
from rig.process import run

BUSYBOX = "/bin/busybox"
STACKS = [("sh", [BUSYBOX], 30), ("sh", [BUSYBOX, "sys_read", "copy"], 10),
          (TASK, ["/lib/libc.so", SCRIPT], 20), (TASK, ["/lib/libc.so", "sys_box", "copy"], 40)]


@pytest.fixture(params=["svg", "diff"])
def page(request, host, browser, tmp_path):
    ring = profile(tmp_path / "ring", STACKS)
    path = tmp_path / ("page.svg" if request.param == "svg" else "page.html")
    older = [profile(tmp_path / "older", STACKS[1:])] if request.param == "diff" else []
    host("diff" if older else "flamegraph", "-o", path, *older, ring)
    return Page(browser, path)


def ranking(page):
    texts = page.texts(".rank span")
    return dict(zip(texts[::2], texts[1::2]))


def drawn(host, browser, folder, *arguments, command="flamegraph", suffix="html"):
    host(command, "-o", folder / f"page.{suffix}", *arguments)
    return Page(browser, folder / f"page.{suffix}")


@pytest.mark.parametrize("suffix", ["html", "svg"])
def test_flame_graph(mote, host, hot, browser, tmp_path, suffix):
    symbol = SCRIPT.replace("=", ":")
    run("objcopy", "--strip-debug", f"--redefine-sym=hot_middle={symbol}", hot, tmp_path / TASK)
    mote("record", "-e", "cpu-clock:u", "-g", "-o", tmp_path / "ring", tmp_path / TASK,
         "-c", 1, 100)
    page = drawn(host, browser, tmp_path, tmp_path / "ring", suffix=suffix)
    assert {TASK, symbol, "hot-child"} <= set(page.texts(".frame"))

    narrow = page.one(".frame", "hot-child").rect["width"]
    page.one(".frame", "hot-child").click()
    assert page.one(".frame", "hot-child").rect["width"] > 1.5 * narrow
    assert TASK not in page.texts(".frame")
    page.one("#reset").click()

    page.type("#search", "hot_leaf")
    assert float(page.text("#found").split("%")[0]) > 90
    assert page.one(".frame", "hot_leaf").rect["y"] < page.one(".frame", "hot_outer").rect["y"]
    page.one("#invert").click()
    assert page.one(".frame", "hot_leaf").rect["width"] > 1.5 * narrow
    page.assert_only_text_was_shown()


def test_each_view_is_in_the_url_and_esc_undoes_it_all(page):
    first = page.look()
    for step in [lambda: page.one(".frame", "[libc.so]").click(),
                 lambda: page.all(".rank")[1].click(),
                 lambda: page.press("I", "b"),
                 lambda: page.one(".frame", "sys_box").click(),
                 lambda: page.one("#regex").click(),
                 lambda: page.type("#search", "</script>|&#% s")]:
        before = page.look()
        step()
        assert page.look() != before
        page.assert_link_gives_the_view()
    last, link = page.look(), page.browser.current_url

    for undo in [lambda: page.press("/", Keys.ESCAPE), lambda: page.one("#reset").click()]:
        page.open(link)
        undo()
        assert page.look() == first
        page.browser.back()
        assert page.look() == last
    page.open(link.split("#")[0] + "#frame=9_x_-1&function=99&search=%")
    assert page.texts(".frame")[0] == "all"
    page.assert_only_text_was_shown()


def test_a_search_is_plain_text_unless_it_is_asked_to_be_a_pattern(page):
    page.type("#search", "[BusyBox]")
    assert (page.texts(".match"), page.text("#found")) == (["[busybox]"], "40.0% of the whole")
    page.type("#search", "sys_.*")
    assert not page.all(".match")
    page.one("#regex").click()
    assert sorted(page.texts(".match")) == ["sys_box", "sys_read"]
    page.type("#search", "sys_(")
    assert page.text("#found") == "not a valid pattern"


def test_the_list_says_what_its_shares_are_of(host, browser, tmp_path):
    page = drawn(host, browser, tmp_path, profile(tmp_path / "ring", STACKS))
    assert page.text("#basis") == "as shares of the whole" and ranking(page)["copy"] == "50.0%"
    page.one(".frame", "sh").click()
    assert page.text("#ranking-title") == "Hottest functions within sh"
    assert page.text("#basis") == "as shares of the zoom, which is 40.0% of the whole"
    assert ranking(page) == {"[busybox]": "75.0%", "copy": "25.0%"}
    page.press("i")
    page.one(".frame", "copy").click()
    assert page.text("#basis") == "as shares of the whole" and ranking(page)["copy"] == "50.0%"


def test_namesakes_in_different_files_stay_apart(mote, host, hot, browser, tmp_path):
    """Two programs run under one task name. A third has the file name of the first, too."""
    for name in "one", "two", "other/one":
        (tmp_path / name).parent.mkdir(exist_ok=True)
        run("cp", hot, tmp_path / name)
        (tmp_path / f"{name}.d").mkdir()
        (tmp_path / f"{name}.d/app").symlink_to(tmp_path / name)
    mote("record", "-e", "cpu-clock:u", "-g", "-o", "ring", "sh", "-c",
         "for each in one two other/one; do $each.d/app 40; done", cwd=tmp_path)
    names = {f"hot_leaf ({file})" for file in (tmp_path / "one", "two", tmp_path / "other/one")}

    page = drawn(host, browser, tmp_path, "--comm", "app", tmp_path / "ring")
    assert names <= set(page.texts(".frame")) and names <= set(ranking(page))
    page.one(".rank span", "hot_leaf (two)").click()
    assert set(page.texts(".match")) == {"hot_leaf (two)"}
    page.type("#search", "hot_leaf (two)")
    assert set(page.texts(".match")) == {"hot_leaf (two)"}
    page.one("#invert").click()
    assert names <= set(page.texts(".frame"))
    page = drawn(host, browser, tmp_path, tmp_path / "ring", command="summary")
    assert names <= set(page.texts(".frame"))
    page = drawn(host, browser, tmp_path, "-s", "symbol", *[tmp_path / "ring"] * 2, command="diff")
    assert "hot_leaf" in page.texts(".frame")


def test_a_difference_pairs_files_that_have_moved(host, browser, tmp_path):
    rings = [profile(tmp_path / build, [("app", [f"/{build}/app"], 5)]) for build in ("old", "new")]
    page = drawn(host, browser, tmp_path, *rings, command="diff")
    assert page.texts(".frame.same") == ["all", "app", "[app]"]


@pytest.mark.parametrize("command", ["flamegraph", "diff", "timeline"])
def test_filters_and_losses_are_on_the_page(host, browser, tmp_path, command):
    ring = profile(tmp_path / "ring", STACKS, s.note(s.LOSS, 2, 77), s.note(s.THINNING, 2, 4))
    options = ["--comm", "<img*", "--time", "1,3", "--max-events=50", "--recording", "1"]
    page = drawn(host, browser, tmp_path, *options, *[ring] * (1 + (command == "diff")),
                 command=command)
    assert page.one("#notes").is_displayed()
    assert page.text("#notes div") == (
        "Filters: --comm '<img*' --time 1,3 --recording 1 --max-events 50")
    assert "dropped 77 records" in page.text("#notes") and "thinned" in page.text("#notes")
    page.assert_only_text_was_shown()
    plain = [profile(tmp_path / "plain", STACKS)] * (1 + (command == "diff"))
    assert not drawn(host, browser, tmp_path, *plain, command=command).one("#notes").is_displayed()


def test_the_still_picture_has_them_too(host, tmp_path):
    host("flamegraph", "--comm", "<img*", "-o", tmp_path / "page.svg",
         profile(tmp_path / "ring", STACKS, s.note(s.LOSS, 2, 77)))
    notes = [each.text for each in ElementTree.parse(tmp_path / "page.svg").iterfind(
        ".//*[@class='note']")]
    assert notes[0] == "Filters: --comm '<img*'" and "dropped 77 records" in notes[1]


@pytest.mark.parametrize("filler", ["", "<&>" * 300], ids=["many frames", "long names"])
def test_narrow_frames_are_folded_and_the_hottest_function_is_not(host, browser, tmp_path, filler):
    """Half of the samples end in one function, each by a way of its own."""
    names = [f"f{i}{filler}" for i in range(2000)]
    ring = profile(tmp_path / "ring", distinct_stacks(200 if filler else 6000, 40, names, "memcpy"))
    for suffix in "svg", "html":
        said = host("flamegraph", "-o", tmp_path / f"page.{suffix}", ring).stderr
        assert (tmp_path / f"page.{suffix}").stat().st_size < 10_000_000
    page = Page(browser, tmp_path / "page.html")
    assert re.fullmatch(r"frames under [\d.]+% of the whole are folded into \[too narrow\], "
                        r"where 100% of it ends", page.text("#notes"))
    assert page.text("#notes") in said and page.all(".frame.f0, .frame.f1, .frame.f2, .frame.f3")
    assert ranking(page)["memcpy"] == "50.0%"
    page.type("#search", "memcpy")
    assert page.text("#found") == "at least 50.0% of the whole"
    page.one("#invert").click()
    assert page.texts(".match") == ["memcpy"]
    page.assert_only_text_was_shown()
