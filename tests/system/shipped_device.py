"""A guest that runs the shipped config, with its ring on the disk."""

import os
import re

from rig.process import ROOT, run

RING = "/data/mote.ring"
CONFIG = re.sub(r"(?m)^output = .*", f"output = {RING}",
                (ROOT / "board/common/mote.conf").read_text())
FILES = {"/etc/mote.conf": CONFIG}


def summarize(host, ring):
    """Also runs the command of each finding as a user would, and keeps its output as `more`."""
    result = host("summary", "--json", ring).json()
    for finding in result["findings"]:
        finding["more"] = run("sh", "-c", finding["next"], env={
            **os.environ, "PATH": f"{host.path.parent}:{os.environ['PATH']}"}).stdout
    return result


def brief(result):
    return [(each["kind"], each["task"], each["count"]) for each in result["findings"]]
