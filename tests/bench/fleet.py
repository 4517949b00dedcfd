"""mote-host summary of a fleet: what 1,000 devices cost, beside 10."""

import sys

from places import Native
from rig.process import ROOT
from table import at_most, heading, repeat, row

sys.path.append(str(ROOT / "tests/system"))
from synthetic_device import DAY, Boot, write  # noqa: E402

DEVICES = 1000


def _device(number):
    """A day in 48 readings. Each has an id of its own, and one firmware of four crashes."""
    firmware = f"2.{number % 4}"

    def scenario(boot):
        if firmware == "2.3" and boot.at(0.5):
            boot.log(f"camera[{number}]: segfault at 0 ip 7f10 sp 7ffc error 4 in a.so[7f00+1000]")

    return Boot(scenario, number, DAY, 48, tags={"device": f"{number:032}", "firmware": firmware})


def _peak_mib(here, files):
    """That of the largest process. One reader lives at a time, as a fork of the first process."""
    here.run(f"/usr/bin/time -f %M -o rss mote-host summary {files} >said")
    return {"mote": int(here.get("rss").read_text()) / 1024}


def fleet(folder):
    heading("summary of a fleet, native")
    here = Native(folder)
    for number in range(DEVICES):
        write(here.get(f"ring{number:03}"), _device(number))
    few, many = (repeat(lambda: _peak_mib(here, files)) for files in ("ring00?", "ring???"))
    assert "only firmware 2.3 (250 of 250)" in here.get("said").read_text()
    row("10 devices: peak RSS, MiB", few)
    row(f"{DEVICES:,} devices: peak RSS, MiB", many)
    row("… as a multiple of that for 10",
        {"mote": [each / min(few["mote"]) for each in many["mote"]]}, at_most(1.1))
