"""The shipped mote.conf, as a device lives with it."""

import re
from datetime import datetime, timezone

import pytest

from recordings import info, share, stacks
from rig.process import ROOT

SHIPPED = (ROOT / "board/common/mote.conf").read_text()
RING = "/data/mote.ring"


def year(nanoseconds):
    return datetime.fromtimestamp(nanoseconds / 1e9, timezone.utc).year


@pytest.mark.guests("x86_64", "arm")
def test_a_boot_in_1970_a_trigger_and_a_power_cut(boot, host):
    config = re.sub(r"(?m)^output = .*", f"output = {RING}", SHIPPED)
    guest = boot({"/etc/mote.conf": config.replace("#trigger = log:", "trigger = log:")})
    guest.run("date -s '1970-01-01 00:01'; mote start; hot 1000; date -s 2031-05-06;"
              "echo 'Out of memory, says the test' >/dev/kmsg")
    guest.wait_until("mote status | grep -q 'incidents: 1'")
    guest.run("mote snapshot")
    guest.power_cycle()
    guest.run("date -s 2031-05-07; mote start; mote stop")

    ring = guest.get(RING)
    facts = info(host, ring)
    assert [each["end"] for each in facts["boots"]] == ["cut", "stopped"]
    assert {year(each["first_date_ns"]) for each in facts["boots"]} == {2031}
    first, *_, last = facts["incidents"]
    assert "Out of memory" in first["reason"] and first["detail"]
    assert last["kind"] == "unclean end" and last["detail"]
    weights = stacks(host, ring, "--recording", -1, "--sysroot", guest.sysroot)
    assert share(weights, "hot;", "hot_leaf") > 0
    assert host("vitals", "--json", "--recording", -1, ring).json()["readings"]
    assert "Out of memory" in host("summary", ring).stdout
