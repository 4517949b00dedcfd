"""The manual's links, and the pages that the rest of the tree names."""

import re

from rig.process import ROOT

PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
FOLDERS = "arch board cmd core drivers examples host include os packaging scripts tests".split()


def prose(page):
    return re.sub(r"(?ms)^```.*?^```", "", page.read_text())


def anchors(page):
    """As GitHub makes them of headings."""
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-")
            for heading in re.findall(r"(?m)^#+ (.*)", prose(page))}


def links(page):
    targets = re.findall(r"\]\(([^)\s]+)\)", re.sub(r"`[^`\n]*`", "", prose(page)))
    return [target for target in targets if "://" not in target]


def resolves(link, page):
    path, _, anchor = link.partition("#")
    target = page.parent / path if path else page
    return target.exists() and (not anchor or anchor in anchors(target))


def test_a_broken_link_is_found(tmp_path):
    page = tmp_path / "page.md"
    page.write_text("# `mote top`, live\n```\n# comment\n```\n[a](#mote-top-live) [b](#comment) "
                    "[c](page.md) [d](other.md) [e](https://example.com) `f[0](g)`\n")
    assert [link for link in links(page) if not resolves(link, page)] == ["#comment", "other.md"]


def test_every_link_resolves():
    assert not [f"{page.name}: {link}" for page in PAGES for link in links(page)
                if not resolves(link, page)]


def test_the_readme_lists_every_page():
    listed = {ROOT / link for link in links(PAGES[0])}
    assert not set(PAGES[1:]) - listed


def test_the_sources_name_pages_that_exist():
    files = [ROOT / "Makefile", ROOT / "Kconfig",
             *(path for folder in FOLDERS for path in (ROOT / folder).rglob("*") if path.is_file())]
    named = {(path, link.decode()) for path in files if path.suffix != ".pyc"
             for link in re.findall(rb"\bdocs/[\w-]+\.md(?:#[\w-]+)?", path.read_bytes())}
    assert named and not [(path, link) for path, link in named if not resolves(link, PAGES[0])]
