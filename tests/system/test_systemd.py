"""The shipped unit under Debian's systemd, with its pstore service and its core handler."""

import shutil

import pytest

from crashing import PATTERN, PIPE_LIMIT, crash, install
from rig import initramfs, process
from rig.guest import Guest
from rig.process import ROOT, run
from rig.qemu import steady_at
from shipped_device import CONFIG, RING, brief, summarize

ARCHIVE = "/var/lib/systemd/pstore"
HANDLER = "|/usr/lib/systemd/systemd-coredump %P"

# What an initramfs would do. systemd has no modprobe here.
BEFORE_SYSTEMD = """#!/bin/sh
/bin/busybox --install -s
while read -r module parameters; do insmod "$module" "$parameters"; done </etc/modules
mount -t proc proc /proc
find /etc/systemd /usr/lib/systemd/system -type f -exec chmod 644 {} +
systemctl --root=/ enable mote rig-agent systemd-pstore
exec /usr/lib/systemd/systemd
"""
AGENT = """[Service]
ExecStart=/sbin/rig-agent
[Install]
WantedBy=basic.target
"""
FILES = {
    "/etc/before-systemd": BEFORE_SYSTEMD,
    "/etc/os-release": "ID=rig\n",
    "/etc/machine-id": "1" * 32 + "\n",
    # systemd waits for the first. The test mounts the second, as late as it likes.
    "/etc/fstab": "/dev/vdb /var ext4 defaults\n/dev/vda /data ext4 noauto,nofail\n",
    # No recorder can start from this, so one that runs has waited for /var.
    "/etc/mote.conf": "override = /var/mote.conf\n",
    "/usr/lib/systemd/system/mote.service": ROOT / "board/common/mote.service",
    "/etc/systemd/system/rig-agent.service": AGENT,
    # The order in which pstore is empty by the time that mote looks.
    "/etc/systemd/system/mote.service.d/late.conf": "[Unit]\nAfter=systemd-pstore.service\n",
}
NEEDLESS = ("ldconfig", "systemd-firstboot", "systemd-hwdb-update", "systemd-update-done",
            "systemd-journal-catalog-update", "systemd-random-seed", "systemd-tmpfiles-setup")


@pytest.fixture
def device(machine, tmp_path):
    """Its clock is steady, as systemd and mote both give up on what takes too long."""
    masks = " ".join(f"systemd.mask={name}.service" for name in NEEDLESS)
    guest = Guest(machine, tmp_path, FILES, pstore=True, **steady_at(0),
                  append=f"rdinit=/etc/before-systemd systemd.unit=basic.target {masks}")
    tree = process.setup("systemd", machine.board.debian) / "root"
    shutil.copytree(tree / "usr", guest.sysroot / "usr", symlinks=True, dirs_exist_ok=True)
    initramfs.pack(guest.sysroot, guest.initramfs)
    initramfs.place(tmp_path / "var", "mote.conf", CONFIG + "wait-for-mount = /data\n")
    (tmp_path / "var/tmp").mkdir()
    run("mke2fs", "-q", "-t", "ext4", "-d", tmp_path / "var", guest.spare_disk)
    with guest:
        yield guest


def unit(guest, name):
    return guest.run(f"systemctl show --value -p {name} mote").stdout.strip()


def mount_late(guest):
    state = guest.run("mote status").lines
    assert f"output: {RING} (not there yet)" in state and f"pid: {unit(guest, 'MainPID')}" in state
    assert guest.run("ls -A /data").lines == []
    guest.run("systemctl start data.mount")
    guest.wait_until("! mote status | grep 'not there yet'")


def test_a_life_under_systemd(device, host):
    guest = device
    symbols = install(guest)
    assert guest.run(f"cat {PATTERN}").stdout.startswith(f"|/usr/bin/mote core %I {HANDLER}")
    guest.run("mote mark before the mount")
    crash(guest, "ulimit -c unlimited; fatal segv")
    guest.wait_until("ls /var/lib/systemd/coredump/core.fatal.*")
    guest.wait_until("coredumpctl info fatal | grep 'Signal: 11 (SEGV)'")
    mount_late(guest)
    guest.reset_by("systemctl reboot")

    mount_late(guest)
    guest.run("mote snapshot")
    assert "recovery" not in guest.run("dmesg | grep EXT4").stdout
    guest.panic()

    assert guest.run("ls /sys/fs/pstore").lines == []
    guest.run(f"grep 'Kernel panic' {ARCHIVE}/dmesg-ramoops-0")
    mount_late(guest)
    guest.run("mote snapshot; systemctl kill -s KILL mote")
    guest.wait_until("systemctl show mote | grep -x NRestarts=1 && systemctl is-active mote")
    guest.run("systemctl stop mote")
    assert unit(guest, "Result") == "success" and guest.run("mote status", check=False).status
    pattern, limit = guest.run(f"cat {PATTERN} {PIPE_LIMIT}").lines
    assert pattern.startswith(HANDLER) and limit == "16"
    guest.run("systemctl start mote && mote stop")
    guest.wait_until("[ $(systemctl is-active mote) = inactive ]")

    ring = guest.get(RING)
    result = summarize(host, ring)
    assert [each["end"] for each in result["boots"]] == ["stopped", "panic", "stopped"]
    crashes = sorted(each for each in brief(result) if each[0] == "crash")
    assert crashes == [("crash", "fatal", 1), ("crash", "sh", 1)]
    assert "sysrq_handle_crash" in host("ends", "--boot", 2, ring).stdout
    first_boot = host("script", *symbols, "--recording", 1, ring).stdout
    assert "before the mount" in first_boot and "SIGSEGV" in first_boot
