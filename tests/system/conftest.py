"""The fixtures of the system tests; docs/testing.md shows them in use.

A test that takes `guest`, `steady`, `boot` or `machine` runs once for each guest of its marker:

    @pytest.mark.guests("*")                    every board, with its newest kernel
    @pytest.mark.guests("arm64", "x86_64:*")    arm64, and x86_64 with each of Debian's kernels
    @pytest.mark.guests("arm64:bare")           no perf events and no ftrace; no wildcard means it
    @pytest.mark.guests("arm64:6.12-rt")        PREEMPT_RT, with timerlat; likewise

With no marker it runs on x86_64. BOARDS= and KERNELS= in the environment narrow a run.
With MATRIX=spread, as in 'make test', a test runs on only one of its guests, unless the marker
says `each=True`.
"""

import hashlib
import os
import shutil
from fnmatch import fnmatch
from pathlib import Path

import pytest
from selenium import webdriver
from selenium.webdriver.chrome.service import Service

from rig import build
from rig.board import MACHINES
from rig.guest import Guest
from rig.process import ROOT, Program, setup
from rig.qemu import steady_at


def matches(machine, pattern):
    board, _, kernel = pattern.partition(":")
    if machine.kernel not in machine.board.kernels.split() and kernel != machine.kernel:
        return False
    newest = machine.board.all_kernels[0]
    return fnmatch(machine.board.name, board) and fnmatch(machine.kernel, kernel or newest)


def machine_of(item):
    return item.callspec.params.get("machine") if hasattr(item, "callspec") else None


def one_for(file, machines):
    """Each file ranks the machines in an order of its own, which no other test or board changes.

    So its tests tend to meet on one guest, and share what they set up there.
    """
    return max(machines, key=lambda machine: hashlib.sha1(f"{file} {machine}".encode()).digest())


def pytest_generate_tests(metafunc):
    if "machine" not in metafunc.fixturenames:
        return
    marker = metafunc.definition.get_closest_marker("guests")
    patterns = marker.args if marker else ["x86_64"]
    for pattern in patterns:
        assert any(matches(machine, pattern) for machine in MACHINES), f"no guest '{pattern}'"
    chosen = [machine for machine in MACHINES if any(matches(machine, p) for p in patterns)]
    wanted = [machine for machine in chosen if machine.wanted]
    on_each = marker and marker.kwargs.get("each")
    if wanted and os.environ.get("MATRIX") == "spread" and not on_each:
        chosen = [one_for(metafunc.definition.path.name, wanted)]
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
        if "steady" in item.fixturenames:
            group += "-steady"
        elif machine_of(item) and "guest" not in item.fixturenames:
            group += "-" + item.path.stem
        item.add_marker(pytest.mark.xdist_group(group))
        order[id(item)] = (not machine_of(item), group, index)
    yield
    items.sort(key=lambda item: order[id(item)])


@pytest.fixture(scope="session")
def machine(request):
    return request.param


def guest_with_hot(machine, tmp_path_factory, files=None, **options):
    files = {"/usr/bin/hot": build.program("hot", machine.board.name), **(files or {})}
    return Guest(machine, tmp_path_factory.mktemp(f"{machine}-"), files, **options)


@pytest.fixture(scope="session")
def guest(machine, tmp_path_factory):
    """A guest that tests share, with `mote` and `hot`. Leave its kernel as you found it."""
    with guest_with_hot(machine, tmp_path_factory) as running:
        yield running


@pytest.fixture(scope="session")
def steady(machine, tmp_path_factory):
    """Like `guest`, for tests of durations: this machine's load does not show in its clock."""
    with guest_with_hot(machine, tmp_path_factory, **steady_at(0)) as running:
        yield running


@pytest.fixture(autouse=True)
def revive_guest(request):
    """One test that brings the shared guest down does not fail those after it."""
    for name in "guest", "steady":
        if name in request.fixturenames and not request.getfixturevalue(name).alive:
            request.getfixturevalue(name).power_cycle()


@pytest.fixture
def boot(machine, tmp_path_factory):
    """Boots a guest for this test alone; it takes the options of Guest."""
    guests = []

    def boot_one(files=None, wait=True, **options):
        guests.append(guest_with_hot(machine, tmp_path_factory, files, **options))
        guests[-1].start(wait)
        return guests[-1]

    yield boot_one
    for each in guests:
        each.kill()


@pytest.fixture(scope="session", autouse=True)
def no_tracefs_is_mounted_here():
    """As root, mote mounts it for any command that names or lists a tracepoint."""
    mounts = Path("/proc/self/mounts")
    before = mounts.read_text().count(" tracefs ")
    yield
    assert mounts.read_text().count(" tracefs ") <= before, "move that test into a guest"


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
        if name == "trace_processor" and not shutil.which("micromamba"):
            pytest.skip(f"{name} is fetched with micromamba, which is not installed")
        if (name in ("pprof", "prometheus", "trace_processor")
                or name == "samply" and shutil.which("micromamba")):
            return Program(setup("reader", name))
        return Program(Path(shutil.which(name) or pytest.skip(f"{name} is not installed")))

    return find


@pytest.fixture(scope="module")
def browser(tool):
    options = webdriver.ChromeOptions()
    # Chromium refuses to run as root with its sandbox.
    if os.geteuid() == 0:
        options.add_argument("--no-sandbox")
    for flag in ("headless", "disable-dev-shm-usage", "window-size=1280,720",
                 "disable-background-networking", "host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE "
                 "localhost, EXCLUDE 127.0.0.1"):
        options.add_argument(f"--{flag}")
    with webdriver.Chrome(service=Service(str(tool("chromedriver"))), options=options) as driver:
        yield driver


@pytest.fixture(scope="session")
def corpus():
    """The folder of other people's perf.data files, which is not part of the project."""
    folder = Path(os.environ.get("MOTE_CORPUS", ROOT.parent / "shared/corpus"))
    if not folder.is_dir():
        pytest.skip(f"no corpus of perf.data files in {folder}; MOTE_CORPUS names another folder")
    return folder
