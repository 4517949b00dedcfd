"""--on-incident, and the uploader of docs/fleet.md."""

import os
import re
import signal
import threading
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path

import pytest

from recordings import background, facts_so_far, info, samples_so_far, states, wait_until
from rig.process import ROOT

RECORD = "record -e cpu-clock -F 99 --size 4M --before 100ms --after 50ms".split()
KEEP = "--keep 60s".split()
NOTE_RUN = 'echo "$MOTE_COUNT $(cut -d " " -f 1 /proc/uptime)" >>runs'
HOLD = "echo $$ >>held; until [ -e go ] || [ ! -e held ]; do sleep 0.05; done"


def lines(path):
    return path.read_text().splitlines() if path.exists() else []


def is_gone(pid):
    with suppress(OSError):
        return states(pid) <= {"Z"}


def children(pid):
    return Path(f"/proc/{pid}/task/{pid}/children").read_text().split()


class Recorder:
    def __init__(self, process, host, folder):
        self.process, self.host, self.folder = process, host, folder
        self.ring = folder / "ring"
        wait_until(lambda: len(children(process.pid)) == 2 and self.is_recording())
        self.runner = int(children(process.pid)[0])

    def is_recording(self):
        facts = facts_so_far(self.host, self.ring)
        return facts and not facts["complete"]

    def triggers(self):
        return sum(each["kind"] == "trigger" for each in info(self.host, self.ring)["moments"])

    def fire(self):
        before = self.triggers()
        self.process.send_signal(signal.SIGUSR2)
        wait_until(lambda: self.triggers() > before)

    def runs(self):
        """The count and the time of each."""
        return [(int(count), float(time))
                for count, time in map(str.split, lines(self.folder / "runs"))]

    def stop(self):
        self.process.terminate()
        said = self.process.communicate()[1].decode()
        assert self.process.returncode == 0
        return said


@pytest.fixture
def record(mote, host, hot, tmp_path):
    @contextmanager
    def start(command, *options, prefix=(), **more):
        with background(*prefix, mote, *RECORD, *KEEP, "--on-incident-interval", "1s", *options,
                        "--on-incident", command, "-o", "ring", hot, 0, cwd=tmp_path,
                        **more) as process:
            yield Recorder(process, host, tmp_path)

    yield start
    (tmp_path / "held").unlink(missing_ok=True)


@pytest.mark.parametrize("options", [[], KEEP, [*KEEP, "--detail", "ram"]],
                         ids=["windows", "tiers", "ram"])
@pytest.mark.parametrize("ends", [False, True], ids=["running", "ending"])
def test_the_incident_is_stored_when_it_runs(mote, host, hot, tmp_path, options, ends):
    command = (f'{mote} send "$MOTE_RING" >copy; '
               'printf "%s\\n" "$MOTE_RING" "$MOTE_KIND" "$MOTE_REASON" >told.new; '
               'mv told.new told')
    script = f"{hot} 300; kill -USR2 $PPID; " + ("kill $PPID" if ends else f"exec {hot} 0")
    with background(mote, *RECORD, *options, "--flush", "1h", "--before", "1h", "--on-incident",
                    command, "-o", "ring", "sh", "-c", script, cwd=tmp_path):
        wait_until((tmp_path / "told").exists)
    assert lines(tmp_path / "told") == [str(tmp_path / "ring"), "SIGUSR2", "SIGUSR2"]
    facts = info(host, tmp_path / "copy")
    assert [each["detail"] for each in facts["incidents"]] == [True] and facts["samples"]


def test_one_at_a_time_and_one_later_run_covers_the_rest(record, tmp_path):
    with record(f"{NOTE_RUN}; {HOLD}; {NOTE_RUN}", "--on-incident-interval", "2s") as recorder:
        recorder.fire()
        wait_until(recorder.runs)
        for _ in range(4):
            recorder.fire()
        assert len(recorder.runs()) == 1
        (tmp_path / "go").touch()
        wait_until(lambda: sum(count for count, _ in recorder.runs()) == 2 * 5)
        runs = recorder.runs()
        assert all(start - end >= 1.98 for (_, end), (_, start) in zip(runs[1::2], runs[2::2]))
        wait_until(lambda: not children(recorder.runner))
        recorder.stop()
        wait_until(lambda: is_gone(recorder.runner))
    assert recorder.runs() == runs


def test_a_stop_does_not_wait_and_forgets_nothing(record, tmp_path):
    with record(f"{NOTE_RUN}; {HOLD}", "--on-incident-interval", "1d") as first:
        first.fire()
        wait_until(first.runs)
        first.fire()
        first.fire()
        first.stop()
    with record(NOTE_RUN) as second:
        second.fire()
        second.stop()
    assert len(first.runs()) == 1
    (tmp_path / "go").touch()
    wait_until(lambda: is_gone(first.runner) and is_gone(second.runner))
    assert sorted(count for count, _ in first.runs()) == [1, 1, 2]


@pytest.mark.parametrize("command, words", [
    ("kill -SEGV $$", "signal 11 ended"), ("no-such-uploader", "was not found"),
    ("sleep 1000 & echo $! >>sleepers; yes; wait", "taken too long")])
def test_a_failure_is_tried_again_ever_more_slowly(record, host, tmp_path, command, words):
    with record(f"ulimit -c 0; {NOTE_RUN}; [ -e go ] || {{ {command}; }}",
                "--on-incident-timeout", "2s" if "sleep" in command else "1h") as recorder:
        recorder.fire()
        wait_until(lambda: len(recorder.runs()) >= 2)
        (tmp_path / "go").touch()
        samples = samples_so_far(host, recorder.ring)
        wait_until(lambda: samples_so_far(host, recorder.ring) > samples)
        said = recorder.stop()
        wait_until(lambda: is_gone(recorder.runner))
    (count, first), (again, second) = recorder.runs()[:2]
    assert count == again == 1 and second - first >= 1.98
    assert words in said and "y\ny" not in said and " 0 lost" in said
    wait_until(lambda: all(map(is_gone, lines(tmp_path / "sleepers"))))


def test_it_inherits_nothing(record, tmp_path):
    with open(tmp_path / "leaked", "w") as leaked, record(
            HOLD, prefix=["env", "--block-signal=USR1", "--ignore-signal=HUP", "chrt", "-b", 0],
            pass_fds=[leaked.fileno()]) as recorder:
        recorder.fire()
        wait_until(lambda: lines(tmp_path / "held"))
        pid = int(lines(tmp_path / "held")[0])
        assert {path.name: os.readlink(path) for path in Path(f"/proc/{pid}/fd").iterdir()} == {
            name: "/dev/null" for name in "012"}
        assert re.search(r"SigIgn:\t0+\n", Path(f"/proc/{pid}/status").read_text())
        assert os.sched_getscheduler(recorder.process.pid) == os.SCHED_BATCH
        assert os.sched_getscheduler(pid) == os.SCHED_OTHER and os.getsid(pid) == pid

        os.kill(recorder.runner, signal.SIGKILL)
        wait_until(lambda: len(children(recorder.process.pid)) == 1)
        recorder.fire()
        assert "has been killed" in recorder.stop()


def test_an_unclean_end_runs_it_at_the_next_start(record, mote, host, tmp_path):
    command = f'{mote} send ring >copy; echo "$MOTE_KIND" >>kinds'
    with record(command) as recorder:
        wait_until(lambda: samples_so_far(host, recorder.ring))
    for _ in range(2):
        with record(command) as recorder:
            wait_until(lambda: lines(tmp_path / "kinds"))
            recorder.stop()
            wait_until(lambda: is_gone(recorder.runner))
    assert lines(tmp_path / "kinds") == ["unclean end"]
    assert [each["kind"] for each in info(host, tmp_path / "copy")["incidents"]] == ["unclean end"]


@contextmanager
def server(path):
    """Appends what is posted to `path`. Of the first request it keeps half, and fails."""
    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            body, is_first = self.rfile.read(int(self.headers["Content-Length"])), not path.exists()
            with open(path, "ab") as file:
                file.write(body[:len(body) // 2] if is_first else body)
            self.send_response(503 if is_first else 204)
            self.end_headers()

    with HTTPServer(("127.0.0.1", 0), Handler) as running:
        threading.Thread(target=running.serve_forever, daemon=True).start()
        try:
            yield f"http://127.0.0.1:{running.server_port}/cam1"
        finally:
            running.shutdown()


def test_the_uploader_of_the_manual(record, mote, host, tool, tmp_path):
    tool("curl")
    script, received = tmp_path / "mote-upload", tmp_path / "received"
    script.write_text(re.search(r"```sh\n(#!/bin/sh\n.*?)```", (ROOT / "docs/fleet.md").read_text(),
                                re.DOTALL)[1])
    script.chmod(0o755)
    env = {"PATH": f"{mote.path.parent}:{os.environ['PATH']}", "TMPDIR": str(tmp_path)}
    with server(received) as url, record(f"./mote-upload {url} cursor", env=env) as recorder:
        recorder.fire()
        wait_until((tmp_path / "cursor").exists)
        # The last run must follow the stop.
        for number in signal.SIGSTOP, signal.SIGUSR2, signal.SIGTERM, signal.SIGCONT:
            recorder.process.send_signal(number)
        recorder.process.communicate()
        wait_until(lambda: is_gone(recorder.runner))
    facts = info(host, received)
    assert len(facts["incidents"]) == 2 and facts == info(host, recorder.ring)


SWITCH_ROOT = """#!/bin/sh
busybox mount -t tmpfs root /mnt
busybox cp -a /bin /sbin /usr /lib /etc /dev /proc /sys /tmp /run /var /data /root /mnt
echo VERSION_ID=2.3 >/mnt/etc/os-release
exec busybox switch_root /mnt /sbin/init
"""
CONFIG = """output = /data/ring
keep = 30d
kmsg = yes
vitals = 1m
realtime = 10
tag-file = firmware=/etc/os-release:VERSION_ID
tag-file = kernel=/proc/sys/kernel/ostype
trigger = log:planted
on-incident = /usr/bin/upload
"""
UPLOAD = """#!/bin/sh
mote send --since "$(cat /data/cursor)" "$MOTE_RING" >>/data/pieces 2>/data/said
tail -n 1 /data/said >/data/cursor
echo "$MOTE_RING|$MOTE_KIND|$(cut -d ' ' -f 19,41 /proc/$$/stat) $(cat /proc/$$/oom_score_adj)" \\
    "$(grep SigBlk /proc/self/status | cut -f 2 | tr -s 0)|$MOTE_REASON" >>/data/runs
sync
"""


@pytest.mark.guests("x86_64", "arm")
def test_a_device_that_boots_with_it(boot, host):
    guest = boot({"/init": SWITCH_ROOT, "/etc/mote.conf": CONFIG, "/usr/bin/upload": UPLOAD},
                 append="rdinit=/usr/bin/mote")
    guest.run("echo 'planted $(reboot) \"' >/dev/kmsg")
    guest.wait_until("test -s /data/runs")
    guest.run("sync")
    guest.power_cycle()
    guest.wait_until("grep -q unclean /data/runs")
    first, second = guest.run("cat /data/runs").lines
    assert first.startswith("/data/ring|log:planted|0 0 0 0|") and first.endswith('$(reboot) "')
    assert second.startswith("/data/ring|unclean end|")
    facts = info(host, guest.get("/data/pieces"))
    assert [each["kind"] for each in facts["incidents"]] == ["log:planted", "unclean end"]
    assert [each["tags"] for each in facts["recordings"]] == [
        {"firmware": "2.3", "kernel": "Linux"}] * 2
