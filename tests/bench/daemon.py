"""What the daemon costs with the shipped config: instructions a second on a busy device.

The device has one arm64 CPU, whose clock and PMU count QEMU's instructions.
"""

import re

from places import mote_info
from rig.board import Machine
from rig.unattended import Device
from table import at_most, heading, row

# 31 million instructions a second. The daemon's work follows the clock, and not this.
SHIFT = 5
# The first minute has its start. Ten more have all that recurs, down to the pass over kallsyms.
SETTLE, SECONDS, SECONDS_WITHOUT = 60, 600, 60
SLEEPERS = 50

# The CPU is never idle, five processes start each second, and the kernel logs every ten.
STORY = f"""
for i in $(seq {SLEEPERS}); do sleep 1d & done
while :; do gzip -9 </bin/busybox >/dev/null; done &
while :; do
    /bin/sleep 1 &
    /bin/cat /proc/meminfo | /bin/grep Mem | /bin/sed s/kB// | /bin/busybox logger -t memory
    wait
done &
while sleep 10; do echo "sensor: all is well" >/dev/kmsg; done &

count() {{
    name=$1 seconds=$2
    shift 2
    mote stat -x, "$@" -- sleep $seconds 2>&1 | sed "s/^/$name /"
}}

pid=$(mote status | sed -n 's/^pid: //p')
sleep {SETTLE}
count daemon {SECONDS} -e instructions:u,instructions:k -p $pid &
count with {SECONDS} -e instructions:k -a
wait $!
/etc/init.d/S15mote stop
count without {SECONDS_WITHOUT} -e instructions:k -a
/etc/init.d/S15mote start
"""


def daemon(folder):
    heading("The daemon with the shipped config on a busy arm64 CPU, with -icount")
    device = Device(Machine.named("arm64"), folder, STORY, shift=SHIFT)
    ring = device.live()

    def millions(name, level, seconds=SECONDS):
        count = re.search(rf"{name} (\d+),.*instructions:{level}", device.console)[1]
        return int(count) / seconds / 1e6

    row("millions of instructions a second in mote", {"mote": [millions("daemon", "u")]},
        at_most(2))
    row("… and in the kernel, beyond what the device takes without mote",
        {"mote": [millions("with", "k") - millions("without", "k", SECONDS_WITHOUT)]})
    row("… of those, in mote's own threads", {"mote": [millions("daemon", "k")]})
    row("… records lost", {"mote": [mote_info(ring, "--recording", 1)["lost"]]}, at_most(0))
