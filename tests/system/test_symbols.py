"""How mote-host finds the names of a stripped device's functions."""

import functools
import http.server
import os
import re
import shutil
import threading

import pytest

from recordings import info, share, stacks
from rig import build
from rig.process import run

LEAF = "hot_middle;hot_leaf"


class Device:
    """A recording of a stripped program that is not on this machine any more."""

    def __init__(self, mote, program, folder, *arguments):
        self.ring, self.path, self.root = folder / "ring", folder / "bin/hot", folder / "root"
        self.in_root = self.root / str(self.path)[1:]
        self.path.parent.mkdir()
        self.in_root.parent.mkdir(parents=True)
        run("strip", "-o", self.path, program)
        mote("record", "-e", "cpu-clock:u", "-g", "-o", self.ring, self.path, *arguments)
        self.path.rename(self.in_root)
        self.build_id = re.search(r"Build ID: (\w+)", run("readelf", "-n", program).stdout)[1]


def names_in(host, ring, file, *options):
    """The functions that have a name, of the frames in `file`. There must be such frames."""
    frames = re.findall(rf"\b[0-9a-f]+ (\S+) \({re.escape(str(file))}\)",
                        host("script", *options, ring).stdout)
    assert frames
    return {frame.partition("+0x")[0] for frame in frames if re.fullmatch(r"[\w.]+\+0x\w+", frame)}


@pytest.fixture
def device(mote, hot, tmp_path):
    return Device(mote, hot, tmp_path, 100)


def test_the_report_ends_with_what_it_lacked(host, device):
    ending = host("report", device.ring).stdout.rsplit("\n#\n")[-1]
    assert re.search(r"(9\d|100)\.\d+%.*", ending)
    assert device.build_id in ending and str(device.path) in ending


def test_other_views_name_a_file_that_they_lacked(host, device):
    said = host("export", "--format", "folded", device.ring).stderr
    assert f"{device.path} was not found" in said


def test_a_build_tree_is_searched(host, hot, device, tmp_path):
    (tmp_path / "output/build/app-1.0").mkdir(parents=True)
    shutil.copy(hot, tmp_path / "output/build/app-1.0/another-name")
    assert share(stacks(host, device.ring, "--symbols", tmp_path / "output"), LEAF) > 0.9


def test_only_the_given_folders_are_read(host, hot, device, tmp_path):
    (tmp_path / "empty").mkdir()
    shutil.copy(hot, device.path)
    assert share(stacks(host, device.ring), LEAF) > 0.9
    assert "hot_leaf" in names_in(host, device.ring, device.path)
    assert names_in(host, device.ring, device.path, "--symbols", tmp_path / "empty") == set()


def test_a_debug_link_is_followed(host, hot, device):
    debug = device.in_root.with_name("hot.debug")
    run("objcopy", "--only-keep-debug", hot, debug)
    run("objcopy", f"--add-gnu-debuglink={debug}", device.in_root)
    assert share(stacks(host, device.ring, "--sysroot", device.root), LEAF) > 0.9


def test_another_build_is_reported_and_not_used(host, device):
    shutil.copy(build.program("hot", flags="-O1"), device.in_root)
    result = host("report", "--sysroot", device.root, device.ring)
    assert "has another build id" in result.stdout
    assert names_in(host, device.ring, device.path, "--sysroot", device.root) == set()


def test_a_rebuilt_program_is_not_called_missing(host, device, tmp_path):
    shutil.copy(build.program("hot", flags="-O1"), device.path)
    for options in (), ("--symbols", device.path.parent):
        result = host("report", *options, device.ring)
        assert f"rebuilt since the recording: {device.path} has another" in result.stdout
        assert f"{device.path} has been rebuilt" in result.stderr
        assert f"{device.build_id}: not found" not in result.stdout


def test_without_a_build_id_the_date_tells_of_a_rebuild(mote, host, tmp_path):
    program = shutil.copy(build.program("hot", flags="-Wl,--build-id=none"), tmp_path)
    mote("record", "-e", "cpu-clock:u", "-o", tmp_path / "ring", program, 50)
    assert "rebuilt" not in host("report", tmp_path / "ring").stderr
    shutil.copy(build.program("hot", flags="-O1"), program)
    assert f"{program} has been rebuilt or changed" in host("report", tmp_path / "ring").stderr


def test_a_link_does_not_lead_out_of_the_sysroot(host, hot, device):
    device.in_root.unlink()
    device.in_root.symlink_to(hot)
    assert names_in(host, device.ring, device.path, "--sysroot", device.root) == set()


def test_debuginfod_is_asked_when_configured(host, hot, device, tmp_path):
    served = tmp_path / "served/buildid" / device.build_id
    served.mkdir(parents=True)
    for kind in "debuginfo", "executable":
        shutil.copy(hot, served / kind)
    handler = functools.partial(http.server.SimpleHTTPRequestHandler, directory=tmp_path / "served")
    with http.server.HTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        report = host("report", device.ring, env={
            "DEBUGINFOD_URLS": f"http://127.0.0.1:{server.server_port}", "PATH": os.environ["PATH"],
            "DEBUGINFOD_CACHE_PATH": str(tmp_path / "cache")}).stdout
        server.shutdown()
    assert "hot_leaf" in report


def test_source_lines(host, hot, device):
    for view in ("script", "--srcline"), ("report", "--sort", "srcline"):
        assert re.search(r"hot\.c:\d+", host(*view, "--symbols", hot.path.parent,
                                             device.ring).stdout)


def test_cxx_and_rust_names(host, hot, device):
    run("objcopy", "--strip-debug", "--redefine-sym=hot_leaf=_ZN5space4leafIiEEvT_",
        "--redefine-sym=hot_middle=_RNvCs1234_5crate6middle", hot, device.in_root)
    assert share(stacks(host, device.ring, "--sysroot", device.root), "crate::middle;",
                 "space::leaf<int>") > 0.9


def test_a_deleted_program_is_known_by_its_build_id(mote, host, hot, tmp_path):
    shutil.copy(hot, tmp_path / "gone")
    run("sh", "-c", f"./gone 0 & until [ /proc/$!/exe -ef gone ]; do :; done; rm gone; "
        f"{mote} record -e cpu-clock:u -g -o ring -p $! --stop-after 500ms; kill $!", cwd=tmp_path)
    assert share(stacks(host, tmp_path / "ring", "--symbols", hot.path.parent), LEAF) > 0.9


@pytest.mark.parametrize("saved", ["{}\n", "\ufeff{} \r\n\r\n"])
def test_a_map_file_names_generated_code(mote, host, tmp_path, saved):
    pid, start = mote("record", "-e", "cpu-clock:u", "-o", tmp_path / "ring",
                      build.program("jit")).stdout.split()
    (tmp_path / "tmp").mkdir()
    (tmp_path / f"tmp/perf-{pid}.map").write_text(saved.format(f"{start} 1000 made at run time"))
    assert info(host, tmp_path / "ring")["samples"]
    assert share(stacks(host, tmp_path / "ring", "--sysroot", tmp_path), ";made at run time") > 0.5


def test_the_hosts_kernel_lends_no_names(guest, host):
    guest.run("rm -f /tmp/bare; mote record -e cpu-clock:k --no-symbols --size 256K -o /tmp/bare "
              "dd if=/dev/zero of=/dev/null bs=1M count=300")
    ring = guest.get("/tmp/bare")
    assert names_in(host, ring, "[kernel.kallsyms]") == set()
    named = names_in(host, ring, "[kernel.kallsyms]", "--kallsyms", guest.get("/proc/kallsyms"))
    assert named and named <= set(guest.run("cat /proc/kallsyms").stdout.split())
