"""A daemon's life with the shipped config, again and again, with one kind of system call failing.

Whichever it is, nothing crashes or hangs, and the kernel's settings are put back. All that the life
held is in the ring, or mote has said why not.
"""

import itertools
import os
import re

from recordings import background, info
from rig import build
from rig.process import ROOT, run
from rig.qemu import steady_at
from test_failures import ERRORS, STRIDE

SHIPPED = (ROOT / "board/common/mote.conf").read_text()
STEP = 'step() { said=$(mote "$@" 2>&1); status=$?; echo "$1 $status $said"; return $status; }\n'
# step() waits for as long as the daemon holds its pipe.
IN_A_GUEST = STEP + """
if step start; then
    step mark the-mark
    echo the-log-line >/dev/kmsg
    fatal abort 2>/dev/null
    step status
    step snapshot
    said=$(mote send /var/log/mote.ring 2>&1 >sent); echo "send $? $said"
fi
step stop || step stop
while pidof mote >/dev/null; do sleep 0.1; done
"""
# Only a command that is called as plain "mote" fails.
HERE = STEP + """
{ step start --foreground -c $PWD/mote.conf; touch ended; } &
until [ -e ended ] || $MOTE status $NAME >/dev/null 2>&1; do sleep 0.02; done
if [ ! -e ended ]; then
    step mark $NAME the-mark
    step status $NAME
    step snapshot $NAME
    said=$(mote send $PWD/ring 2>&1 >sent); echo "send $? $said"
    step stop $NAME || step stop $NAME
fi
wait
"""
# Reading all of the kernel's symbols would take most of the time.
SYSTEM = "mkdir /data/log; ln -s /data/log /var/log; echo 2 >/proc/sys/kernel/kptr_restrict"
SETTINGS = ("cat /proc/sys/kernel/core_pattern /proc/sys/kernel/core_pipe_limit; "
            "ls /sys/kernel/tracing/instances; cat /sys/kernel/tracing/tracing_on")
HANG_SECONDS = 300


def shapes(text):
    """Neither the last counts nor that the recorder has gone say why something is lost."""
    return {re.sub(r"\d+", "N", line) for line in re.findall(r"mote[:\[].*", text)
            if not re.search("written to|no recorder is running", line)}


def missing_from(host, ring, words):
    if not ring:
        return ["all"]
    facts = info(host, "-", input=ring)
    if facts["lost"] or any("kptr" not in notice for notice in facts["notices"]):
        return []
    script = host("script", "-G", "-", input=ring).stdout
    wanted = {"the end": facts["complete"], "a block": not facts["damaged_bytes"],
              "the incident": facts["incidents"],
              "the vitals": not host("vitals", "-", input=ring, check=False).status,
              **{word: word in script for word in words}}
    return [name for name, is_there in wanted.items() if not is_there]


class Life:
    """`shell` runs a command; `aftermath` prints the daemon's log, "--", and the settings."""

    def __init__(self, shell, script, ring, aftermath, stride, error):
        self.result = shell(f"rm -f {ring} sent ended; timeout {HANG_SECONDS} fail_call -k kinds "
                            f"{stride} {error} /bin/sh {script}")
        self.has_failed = "fail_call: -1" not in self.result.stderr
        self.steps = re.findall(r"(?m)^(\w+) (\d+) (.*)", self.result.stdout)
        after = shell(f"tail -1 kinds; echo; {aftermath}").stdout
        self.kind, log, self.settings = re.fullmatch(r"(?s)(.*?)\n(.*)--\n(.*)", after).groups()
        self.said = self.result.stdout + log
        self.sent, self.ring = shell("cat sent").data, shell(f"mote send {ring}").data

    def faults(self, host, usual, words):
        if self.result.status:
            yield "it hangs"
            return
        for name, status, said in self.steps:
            if status != "0" and (status != "1" or not said.startswith("mote: ")):
                yield f"{name} ends with {status}"
            if (name, status) == ("send", "0") and not self.sent:
                yield "nothing is sent"
        if re.search(r"segfault|crashed with|signal \d+ ended", self.said):
            yield "it crashes"
        if self.settings != usual.settings:
            yield f"it leaves {self.settings!r}"
        if shapes(self.said) <= shapes(usual.said):
            yield from (f"{name} is lost in silence"
                        for name in missing_from(host, self.ring, words))


def fail_in_turn(host, live, stride, words):
    """Returns the life in which nothing failed."""
    usual, faults = live(1 << 40, ERRORS["EIO"]), []
    assert not usual.has_failed and [status for _, status, _ in usual.steps] == ["0"] * 6
    assert not info(host, "-", input=usual.ring)["lost"]
    assert missing_from(host, usual.ring, [*words, "no such word"]) == ["no such word"]

    for count, error in enumerate(itertools.cycle([name for name in ERRORS if name != "short"])):
        life = live(stride, ERRORS[error])
        if not life.has_failed:
            break
        found = list(life.faults(host, usual, words))
        print(error, life.kind, found, shapes(life.said) - shapes(usual.said), flush=True)
        faults += [(error, life.kind, found, life.said)] if found else []
        assert not life.result.status and life.settings == usual.settings, faults[-1]
    assert count and not faults
    return usual


def test_as_far_as_it_can_run_here(mote, host, tmp_path):
    """It watches one child, and nothing of the whole system. Here more kinds fail."""
    path = f"{mote.path.parent}:{build.program('fail_call').parent}:{os.defpath}"
    name = f"failing-{os.getpid()}"

    def shell(command):
        return run("sh", "-c", command, check=False, cwd=tmp_path,
                   env={**os.environ, "PATH": path, "MOTE": mote.path, "NAME": f"--name={name}"})

    with background("sleep", "infinity") as child:
        (tmp_path / "life").write_text(HERE)
        (tmp_path / "mote.conf").write_text(
            re.sub(r"(?m)^(output|exits|kmsg|crashes) = .*", "", SHIPPED) +
            f"output = {tmp_path}/ring\nname = {name}\npid = {child.pid}\nmarkers = no\n"
            "after = 10ms\n")
        fail_in_turn(host, lambda *call: Life(shell, "life", "ring", "echo --", *call),
                     STRIDE // 6 or 1,
                     ["the-mark", "trigger: snapshot"])


def test_in_a_guest(boot, machine, host):
    programs = {f"/usr/bin/{name}": build.program(name, machine.board.name)
                for name in ("fatal", "fail_call")}
    guest = boot({"/etc/mote.conf": SHIPPED, "/etc/life": IN_A_GUEST, **programs}, **steady_at(0))
    before = guest.run(f"{SYSTEM}; dmesg -c >/dev/null; {SETTINGS}").stdout

    def live(*call):
        return Life(lambda command: guest.run(command, check=False), "/etc/life",
                    "/var/log/mote.ring", f"dmesg -c | grep mote; echo --; {SETTINGS}", *call)

    words = ["the-mark", "trigger: snapshot", "the-log-line", "crash: fatal", "cpu-clock"]
    assert fail_in_turn(host, live, STRIDE, words).settings == before
