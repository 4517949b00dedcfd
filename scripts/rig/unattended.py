"""A device that lives through hours by itself, with the shipped config and init script.

Its clock counts instructions and skips idle time. It would race on while this machine made up its
mind, so nothing talks to the guest: in each boot, init runs a shell script, the story.
"""

import os
import random
import re
import tarfile
import time
from contextlib import contextmanager
from pathlib import Path
from typing import Any, Iterator, Mapping, Sequence

from rig import build
from rig.board import Machine
from rig.guest import Guest
from rig.initramfs import Content
from rig.process import ROOT, TIMEOUT, Failure, run

# The one change to the shipped config, for a router whose whole flash has 4 MiB.
FLASH_RING_SIZE = "2M"

INITTAB = """::sysinit:/etc/init.d/rcS
::once:/etc/tell-story
::shutdown:/etc/init.d/S15mote stop
::shutdown:/bin/kill -KILL -1
::shutdown:/bin/sleep 1
::shutdown:/bin/umount -a -r
"""

# The config stays as it is, as /var/log is on the disk.
SYSTEM = """#!/bin/sh
mkdir -p /data/log /var/spool/cron/crontabs
ln -s /data/log /var/log
echo $(($(cat /data/boots 2>/dev/null) + 1)) >/data/boots
sync
ip link set lo up
"""

# What a small device does all day: it learns the date, logs, serves a page and runs cron jobs.
SERVICES = """#!/bin/sh
date -s "2026-03-02 $(cat /data/boots):00"
syslogd -s 64 -b 2
httpd -h /www
crontab - <<END
*/7 * * * * wget -q -O - http://127.0.0.1/ 2>&1 | logger -t health
17 * * * * gzip </var/log/messages >/data/report.gz
END
crond
"""

# After the last story the ring goes onto the blank disk, so this machine reads no file system.
TELL_STORY = """#!/bin/sh
boot=$(cat /data/boots)
sh -e /etc/stories/$boot && mote status &&
    if [ ! -e /etc/stories/$((boot + 1)) ]; then
        /etc/init.d/S15mote stop && tar -c -C /var/log mote.ring | dd of=/dev/vdb bs=1M conv=fsync
    fi
echo "story $boot ended with $?."
"""
STORY_END = re.compile(r"story (\d+) ended with (\d+)\.")


class Device(Guest):
    """Tells one of `stories` in each boot. Boot N begins at N o'clock.

    The power is cut when a story returns, so one that is to end in a reset waits for it, and needs
    `resets`. `programs` are of tests/system/programs/scenarios/. An instruction takes 2**shift ns,
    so a larger shift makes a busy CPU cheaper to emulate.
    """

    def __init__(self, machine: Machine, folder: Path, *stories: str, programs: Sequence[str] = (),
                 files: Mapping[str, Content] | None = None, shift: int = 4, **hardware: Any):
        self._boots = len(stories)
        config = (ROOT / "board/common/mote.conf").read_text()
        if machine.board.has_flash:
            config = re.sub(r"(?m)^size = .*", f"size = {FLASH_RING_SIZE}", config)
        # QEMU hangs when it skips the time of a halted MIPS CPU. So that one spins, and is slow.
        if machine.board.name.startswith("mips"):
            shift, hardware = max(shift, 8), {"append": "nowait", **hardware}
        super().__init__(machine, folder, {
            "/etc/mote.conf": config,
            "/etc/init.d/S10system": SYSTEM,
            "/etc/init.d/S15mote": ROOT / "board/common/mote.init",
            "/etc/init.d/S50services": SERVICES,
            "/etc/inittab": INITTAB,
            "/etc/tell-story": TELL_STORY,
            "/www/index.html": "all is well\n",
            **{f"/etc/stories/{boot}": story for boot, story in enumerate(stories, 1)},
            **{f"/usr/bin/{name}": build.program(f"scenarios/{name}", machine.board.name)
               for name in programs},
            **(files or {}),
        }, cpus=1, memory=min(256, int(machine.board.memory)),
            qemu=("-icount", f"shift={shift},sleep=off", "-rtc", "clock=vm"), **hardware)

    def live(self) -> Path:
        """Goes through all the stories, and returns the ring."""
        with self._prompt_disk():
            while self._run_until_a_story_ends() < self._boots:
                pass
        with tarfile.open(self.spare_disk) as archive:
            archive.extract("mote.ring", self.folder)
        for leftover in (self.spare_disk, self.initramfs):
            leftover.unlink()
        return self.folder / "mote.ring"

    def _run_until_a_story_ends(self) -> int:
        """From power on to the power cut. Returns the number of the last boot."""
        deadline = time.monotonic() + TIMEOUT
        self._console_log.touch()
        earlier = len(self.console)
        self.start(wait=False)
        try:
            while not (end := STORY_END.search(self.console, earlier)):
                if not self.alive or time.monotonic() > deadline:
                    break
                time.sleep(0.05)
        finally:
            self.kill()
        if not end or end[2] != "0":
            raise Failure(f"the {self.machine} guest did not get through its story; its console:\n"
                          f"{self.console[-6000:]}")
        return int(end[1])

    @contextmanager
    def _prompt_disk(self) -> Iterator[None]:
        """While the guest waits for its disk, a delay of 0.1 s here is a stall of minutes there.

        So the image is in RAM, and QEMU has one processor: its CPU cannot outrun its I/O thread.
        """
        processors = os.sched_getaffinity(0)
        with open(os.memfd_create("disk")) as image:
            on_storage, self.disk = self.disk, Path(f"/proc/{os.getpid()}/fd/{image.fileno()}")
            run("cp", on_storage, self.disk)
            on_storage.unlink()
            os.sched_setaffinity(0, [random.choice(list(processors))])
            try:
                yield
            finally:
                os.sched_setaffinity(0, processors)
