"""The fixtures of the system tests; docs/building.md shows them in use.

A test that takes `guest`, `boot` or `machine` runs once for each guest that its marker names:

    @pytest.mark.guests("*")                    every board, with its newest kernel
    @pytest.mark.guests("arm64", "x86_64:*")    arm64, and x86_64 with each of its kernels

With no marker it runs on x86_64. BOARDS= and KERNELS= in the environment narrow a run.
"""

import os
import shutil
from fnmatch import fnmatch
from pathlib import Path

import pytest

from rig import build
from rig.board import MACHINES
from rig.guest import Guest
from rig.process import ROOT, Program, setup


def matches(machine, pattern):
    board, _, kernel = pattern.partition(":")
    newest = machine.board.kernels.split()[0]
    return fnmatch(machine.board.name, board) and fnmatch(machine.kernel, kernel or newest)


def machine_of(item):
    return item.callspec.params.get("machine") if hasattr(item, "callspec") else None


def pytest_generate_tests(metafunc):
    if "machine" not in metafunc.fixturenames:
        return
    marker = metafunc.definition.get_closest_marker("guests")
    patterns = marker.args if marker else ["x86_64"]
    for pattern in patterns:
        assert any(matches(machine, pattern) for machine in MACHINES), f"no guest '{pattern}'"
    chosen = [machine for machine in MACHINES if any(matches(machine, p) for p in patterns)]
    metafunc.parametrize("machine", chosen, ids=str, indirect=True, scope="session")


@pytest.hookimpl(hookwrapper=True)
def pytest_collection_modifyitems(config, items):
    """Boots each guest once: its tests run together, and on one worker."""
    unwanted = [item for item in items if machine_of(item) and not machine_of(item).wanted]
    config.hook.pytest_deselected(items=unwanted)
    items[:] = [item for item in items if item not in unwanted]

    order = {}
    for index, item in enumerate(items):
        group = str(machine_of(item) or item.path.stem)
        if machine_of(item) and "guest" not in item.fixturenames:
            group += "-" + item.path.stem
        item.add_marker(pytest.mark.xdist_group(group))
        order[id(item)] = (not machine_of(item), group, index)
    yield
    items.sort(key=lambda item: order[id(item)])


@pytest.fixture(scope="session")
def machine(request):
    return request.param


@pytest.fixture(scope="session")
def guest(machine, tmp_path_factory):
    """A guest that tests share, with `mote` and `hot`. Leave its kernel as you found it."""
    files = {"/usr/bin/hot": build.program("hot", machine.board.name)}
    with Guest(machine, tmp_path_factory.mktemp(f"{machine}-"), files) as running:
        yield running


@pytest.fixture(autouse=True)
def revive_guest(request):
    """One test that brings the shared guest down does not fail those after it."""
    if "guest" in request.fixturenames and not request.getfixturevalue("guest").alive:
        request.getfixturevalue("guest").power_cycle()


@pytest.fixture
def boot(machine, tmp_path_factory):
    """Boots a guest for this test alone; it takes the options of Guest."""
    guests = []

    def boot_one(files=None, wait=True, **options):
        files = {"/usr/bin/hot": build.program("hot", machine.board.name), **(files or {})}
        guests.append(Guest(machine, tmp_path_factory.mktemp(f"{machine}-"), files, **options))
        guests[-1].start(wait)
        return guests[-1]

    yield boot_one
    for each in guests:
        each.kill()


@pytest.fixture(scope="session")
def mote():
    """The device program, built for this machine. Trace only the test's own children with it."""
    return Program(build.mote())


@pytest.fixture(scope="session")
def host():
    return Program(build.host())


@pytest.fixture(scope="session")
def hot():
    """programs/hot.c, built for this machine."""
    return Program(build.program("hot"))


@pytest.fixture(scope="session")
def tool():
    """Finds a program of this machine by name, or skips the test."""
    def find(name):
        if name == "pprof" or name == "samply" and shutil.which("micromamba"):
            return Program(setup("reader", name))
        return Program(Path(shutil.which(name) or pytest.skip(f"{name} is not installed")))

    return find


@pytest.fixture(scope="session")
def corpus():
    """The folder of other people's perf.data files, which is not part of the project."""
    folder = Path(os.environ.get("MOTE_CORPUS", ROOT.parent / "shared/corpus"))
    if not folder.is_dir():
        pytest.skip(f"no corpus of perf.data files in {folder}; MOTE_CORPUS names another folder")
    return folder
