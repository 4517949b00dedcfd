"""Real boots end in every way, and the next one's recorder finds out how."""

import pytest

from recordings import info, wait_until
from rig.process import ROOT
from shipped_device import FILES, RING, brief, summarize

WATCHDOG = "/sys/class/watchdog/watchdog0"
ARCHIVE = "/var/lib/systemd/pstore"


def await_fact(guest, host, key):
    """Until the running recorder has stored it."""
    def is_stored():
        guest.run("mote snapshot")
        return key in info(host, guest.get(RING))["facts"]
    wait_until(is_stored)


def start(guest, host):
    guest.run("mote start")
    await_fact(guest, host, "pstore")


def outcome(guest, host):
    """The snapshots are findings too."""
    result = summarize(host, guest.get(RING))
    result["findings"] = [each for each in result["findings"] if each["kind"] != "trigger"]
    return result


def ends(result):
    return [each["end"] for each in result["boots"]]


@pytest.mark.guests("x86_64", "arm64")
def test_each_end_is_blamed_on_its_own_boot(boot, host):
    guest = boot(FILES, pstore=True, watchdog=True)
    start(guest, host)
    guest.panic()

    # Two recorders find the panic, which then stays in pstore for all of the later boots.
    guest.run("mote start && mote stop")
    start(guest, host)
    assert guest.run(f"cat {WATCHDOG}/state").lines == ["inactive"]
    guest.starve_watchdog()

    start(guest, host)
    assert guest.run(f"cat {WATCHDOG}/bootstatus {WATCHDOG}/state").lines == ["32", "inactive"]
    guest.run("watchdog -T 600 -t 1 /dev/watchdog")
    await_fact(guest, host, "watchdog")
    guest.run("killall watchdog")
    guest.wait_until("! pidof watchdog")
    guest.starve_watchdog()

    guest.run("mote start && mote stop")
    guest.reset_by("reboot")

    start(guest, host)
    guest.run("grep -q 'Kernel panic' /sys/fs/pstore/dmesg-ramoops-0")
    guest.power_cycle()

    start(guest, host)
    result = outcome(guest, host)
    assert ends(result) == ["panic", "watchdog", "watchdog", "stopped", "cut", "running"]
    assert brief(result) == [("crash", "sh", 1), ("crash", None, 2)] and not result["notices"]
    panic, reset = result["findings"]
    assert panic["text"] == "the kernel panicked, running sh: sysrq triggered crash"
    assert "sysrq_handle_crash" in panic["more"]
    assert "i6300ESB" in reset["text"] and "i6300ESB" in reset["more"]
    assert "Boot 1 ended by panic: sysrq triggered crash" in host("info", guest.get(RING)).stdout


def test_a_panic_fits_the_small_logbook_of_a_router(boot, host):
    config = (ROOT / "packaging/openwrt/mote/files/mote.conf").read_text()
    guest = boot({"/etc/mote.conf": config.replace("/srv/mote.ring", RING)}, pstore=True)
    start(guest, host)
    guest.panic()
    guest.run("mote start && mote stop")
    assert ends(outcome(guest, host)) == ["panic", "stopped"]


@pytest.mark.guests("x86_64:5.10")
def test_a_panic_in_1970_that_systemd_has_moved_and_a_softdog(boot, host):
    guest = boot(FILES, pstore=True)
    guest.run("date -s '1970-01-01 00:01'")
    start(guest, host)
    guest.panic()

    guest.run(f"date -s '1970-01-01 00:01'; mkdir -p {ARCHIVE}; mount -t pstore pstore /mnt &&"
              f"mv /mnt/* {ARCHIVE} && umount /mnt")
    start(guest, host)
    guest.run(f"test -e {ARCHIVE}/dmesg-ramoops-0")
    guest.modprobe("softdog")
    guest.starve_watchdog()

    guest.run("mote start && mote stop")
    result = outcome(guest, host)
    assert ends(result) == ["panic", "watchdog", "stopped"]
    assert brief(result) == [("crash", "sh", 1), ("crash", None, 1)]
    assert "softdog: Initiating system reboot" in result["findings"][1]["more"]
