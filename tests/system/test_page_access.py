"""Every page works by keyboard alone, and its text has the contrast of WCAG AA in both schemes."""

from pathlib import Path

import pytest
from selenium.webdriver import ActionChains, Keys

import synthetic as s
from browser_page import Page, profile, schedule
from synthetic_device import DAY, MIB, Boot, healthy, write

KINDS = ["flamegraph", "diff", "timeline", "summary"]
STACKS = [("sh", ["/bin/busybox"], 30), ("sh", ["/bin/busybox", "sys_read", "copy"], 10),
          ("lua", ["/bin/lua", "sys_write"], 60)]
CONTRAST = Path(__file__).with_name("contrast.js").read_text()
CONTROLS = "a, button, input, #graph, .plot, #scroller, #log, #notes"


def failing(boot):
    boot.process("leaky", 300, cpu=0.3, anon=boot.noisy((5 + 40 * boot.share) * MIB))
    boot.sample("leaky", 300)
    if boot.at(0.5):
        boot.log((3, "leaky[300]: segfault at 0 ip 1000 sp 2000 error 4 in leaky[1000+1000]"))


@pytest.fixture(scope="module")
def paths(host, tmp_path_factory):
    folder = tmp_path_factory.mktemp("pages")
    flames = profile(folder / "flames", STACKS)
    inputs = {
        "flamegraph": ["--pid", "1-999", flames],
        "diff": [profile(folder / "older", STACKS[1:]), flames],
        "timeline": ["--pid", "1-999", s.write(folder / "schedule", *schedule())],
        "summary": ["--since", "2026-01-01", write(
            folder / "device", Boot(failing, readings=40, stopped=False),
            Boot(healthy, 1, DAY, 24, 2, 30.5 * DAY))],
    }
    for kind, words in inputs.items():
        host(kind, "-o", folder / f"{kind}.html", *words)
    return {kind: folder / f"{kind}.html" for kind in KINDS}


def tab_to(page, selector):
    for _ in range(50):
        if page.all(f":is({selector}):focus"):
            return
        page.press(Keys.TAB)
    pytest.fail(f"Tab does not reach {selector}")


@pytest.mark.parametrize("kind", KINDS)
def test_tab_reaches_every_control_and_shows_where_it_is(browser, paths, kind):
    page = Page(browser, paths[kind])
    page.press("m")
    browser.execute_script("""
        window.missed = new Set([...document.querySelectorAll("body *")].filter((each) => (
            each.checkVisibility() && (each.matches(arguments[0]) || each.onclick))));
        addEventListener("focusin", ({ target }) => {
            if (getComputedStyle(target).outlineStyle !== "none")
                for (let each = target; each; each = each.parentElement)
                    missed.delete(each);
        });""", CONTROLS)
    page.press(Keys.TAB * (len(page.all(CONTROLS)) + 5))
    assert browser.execute_script("return [...missed].map((each) => each.outerHTML)") == []


def test_keys_walk_the_frames(browser, paths):
    page = Page(browser, paths["flamegraph"])
    tab_to(page, ".frame")
    page.press(Keys.UP, Keys.RIGHT, Keys.UP, Keys.UP)
    assert page.texts("#tip div")[:2] == ["sys_read", "[kernel]"]
    page.press(Keys.ENTER)
    assert page.texts(".frame:not(.outer)") == ["sys_read", "copy"]
    page.press(Keys.DOWN, Keys.DOWN, Keys.SPACE)
    assert page.text(".frame:not(.outer)") == page.text(".frame:focus") == "sh"
    page.press(Keys.TAB, Keys.ENTER)
    assert page.texts(".match") == ["[busybox]"]


def test_keys_pick_a_period_and_read_a_chart(browser, paths):
    page = Page(browser, paths["summary"])
    whole = page.text("#period").split(" to ")
    page.press("w", "w", "a")
    first, last = page.text("#period").split(" to ")
    assert whole[0] < first < last < whole[1]
    page.assert_link_gives_the_view()
    tab_to(page, ".plot")
    page.press(Keys.RIGHT, Keys.RIGHT)
    assert first < page.text(".chart .faint") < last and page.text(".chart .faint").endswith("M")
    tab_to(page, ".frame")
    page.press(Keys.DOWN, Keys.ENTER)
    assert page.texts(".outer") == ["all"]
    page.assert_only_text_was_shown()


@pytest.fixture(params=["light", "dark"])
def scheme(request, browser):
    browser.execute_cdp_cmd("Emulation.setEmulatedMedia", {
        "features": [{"name": "prefers-color-scheme", "value": request.param}]})
    yield
    browser.execute_cdp_cmd("Emulation.setEmulatedMedia", {"features": []})
    browser.get_log("browser")


@pytest.mark.parametrize("kind", KINDS)
def test_contrast(browser, paths, scheme, kind):
    page = Page(browser, paths[kind])

    def hover(selector):
        ActionChains(browser, 0).move_to_element(page.one(selector)).perform()

    flames = [lambda: page.all(".frame")[2].click(), lambda: hover(".rank"),
              lambda: page.all(".rank")[0].click(), lambda: page.press("i")]
    steps = {
        "flamegraph": flames, "diff": flames,
        "timeline": [lambda: page.press("l"), lambda: page.press("s", "s", *[Keys.DOWN] * 3, "m"),
                     lambda: page.type("#search", "running"), lambda: page.one("#regex").click()],
        "summary": [lambda: hover(".finding a"), lambda: page.all(".frame")[1].click()],
    }
    for step in [page.settle, *steps[kind]]:
        step()
        page.settle()
        ratios = browser.execute_script(CONTRAST)
        assert len(ratios) > 10
        assert [(text, ratio) for text, ratio in ratios if ratio < 4.5] == []
