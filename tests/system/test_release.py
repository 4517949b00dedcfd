"""A release as a user gets it: built and installed outside the checkout, and then put to work."""

import re
import shutil

import pytest

from rig import build
from rig.board import NATIVE
from rig.build import make
from rig.process import ROOT, Program, run
from test_build import NATIVE_BOARD, QUICK, records_hot

VERSION = re.search(r"MOTE_VERSION := (.*)", (ROOT / "Makefile").read_text())[1]
VARIABLES = (*QUICK, "HOSTCC=clang", "HOSTCFLAGS=-O0 -g0")
STORAGE = "#!/bin/sh\nmkdir -p /data/log; ln -s /data/log /var/log\n"


def from_git(clone, root):
    make(NATIVE_BOARD, "all", "host", *VARIABLES, cwd=clone)
    make("install", f"DESTDIR={root}", "PREFIX=/usr", cwd=clone)


def from_tarball(clone, root):
    make("dist", cwd=clone)
    run("tar", "-xf", clone / f"build/mote-{VERSION}.tar.gz", "-C", clone.parent)
    shutil.rmtree(clone)
    (clone.parent / f"mote-{VERSION}").rename(clone)
    make("install", f"PREFIX={root}", *VARIABLES, cwd=clone)


@pytest.mark.guests(NATIVE)
@pytest.mark.parametrize("install", [from_git, from_tarball])
def test_what_is_installed_tells_the_story_of_the_readme(boot, hot, tmp_path, install):
    if not (ROOT / ".git").exists():
        pytest.skip("a release is made from a git checkout, and this is none")
    run("git", "clone", "-q", ROOT.as_uri(), tmp_path / "source")
    install(tmp_path / "source", tmp_path / "root")
    shutil.rmtree(tmp_path / "source")
    mote, = (tmp_path / "root").rglob("bin/mote")
    host = Program(mote.with_name("mote-host"))
    share, etc = mote.parents[1] / "share", tmp_path / "root/etc"

    assert records_hot(mote, host, hot, tmp_path)
    for program in mote, host.path:
        assert run(program, "--version").lines == [f"{program.name} {VERSION}"]
    page = run("groff", "-man", "-ww", "-Tascii", "-P-cbou", share / "man/man1/mote.1")
    assert page.stderr == "" and re.search(r"--stop-after TIME\s+stop after this", page.stdout)
    assert f"mote {VERSION}" in page.stdout
    offers = run("bash", "-c", f". {share}/bash-completion/completions/mote-host; COMP_CWORD=2; "
                 f"COMP_WORDS=(- report --sy); _mote {host} --sy; echo ${{COMPREPLY[*]}}")
    assert offers.lines == ["--sysroot --symbols"]

    guest = boot({"/usr/bin/mote": mote, "/etc/mote.conf": etc / "mote.conf",
                  "/etc/init.d/S10storage": STORAGE, "/etc/init.d/S15mote": etc / "init.d/mote",
                  "/usr/bin/fatal": build.program("fatal", NATIVE)}, profile=None)
    guest.run("fatal segv; mote snapshot")
    guest.power_cycle()
    guest.run("/etc/init.d/S15mote stop")
    summary = host("summary", "--sysroot", guest.sysroot, guest.get("/var/log/mote.ring")).stdout
    assert re.findall(r"(?m)^\d .*Z  (\w+)$", summary) == ["cut", "stopped"], summary
    assert re.search(r"\ncrash +fatal crashed: SIGSEGV at 0x120, in poke\n", summary), summary
