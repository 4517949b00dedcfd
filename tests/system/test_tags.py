"""--tag and --tag-file, from the recorder to the summary and to pprof."""

import re

import pytest

from recordings import background, has_wrapped, info, wait_until
from synthetic import TRIGGER, note
from synthetic_device import BOOTED, DAY, Boot, write

RECORD = "record -e cpu-clock -F 999".split()
KEEP = "--size 256K --keep 60s".split()


def blocks_of(data):
    for mark in re.finditer(b"\xb5mot", data):
        at = mark.start()
        yield data[at:at + 20 + int.from_bytes(data[at + 10:at + 12], "little")]


def test_each_segment_of_each_tier_has_them(mote, host, hot, tmp_path):
    ring, part = tmp_path / "ring", tmp_path / "part"
    with background(mote, *RECORD, *KEEP, "--flush", "20ms", "--before", "100ms", "--after", "10ms",
                    "--tag", "Device-ID = cam 7", "--tag", "firmware=2.3", "-o", ring, "sh", "-c",
                    f"{hot} 50; kill -USR2 $PPID; exec {hot} 0") as recorder:
        wait_until(lambda: ring.exists() and any(
            block[9] & 0xc2 == 2 and block[16:20] != bytes(4)
            for block in blocks_of(ring.read_bytes())))
        wait_until(lambda: info(host, ring)["incidents"])
        recorder.terminate()
        recorder.wait()

    segments = {0x00: [], 0x40: [], 0x80: []}
    for block in blocks_of(mote("send", ring).data):
        tier = segments.get(block[9] & 0xc0, [])
        if block[9] & 2:
            tier.append(b"")
        if tier:
            tier[-1] += block
    assert all(segments.values()) and len(segments[0]) > 1
    for segment in sum(segments.values(), []):
        part.write_bytes(segment)
        assert info(host, part)["tags"] == {"device_id": "cam 7", "firmware": "2.3"}
    assert re.search(r"^tag.firmware +2.3$", host("info", ring).stdout, re.MULTILINE)


def test_they_outlast_the_start_of_a_plain_ring(mote, host, hot, tmp_path):
    ring = tmp_path / "ring"
    with background(mote, *RECORD, "--size", "64K", "--flush", "20ms", "--tag", "a=b", "-o", ring,
                    hot, 0):
        wait_until(lambda: has_wrapped(host, ring))
    assert info(host, ring)["tags"] == {"a": "b"}


def test_values_come_from_files_as_they_are_saved(mote, host, hot, tmp_path):
    files = {"plain": (b"2.3\n", ""), "crlf": (b"\xef\xbb\xbf\r\n  2.3 \r\nmore\r\n", ""),
             "tree": (b"2.3\0", ""), "0000:00:1f.6": (b"2.3", ""),
             "release": (b'VERSION_ID_OLD=1\nVERSION="x"\r\nVERSION_ID="2.3"\r\n', ":VERSION_ID")}
    bad = {"empty": (b"\n", ""), "long": (b"x" * 129, ""), "other": (b"A=1\n", ":B")}
    options = ["--tag-file", "gone=nowhere"]
    for i, (name, (content, suffix)) in enumerate({**files, **bad}.items()):
        (tmp_path / name).write_bytes(content)
        options += ["--tag-file", f"t{i} = {name}{suffix}"]
    result = mote(*RECORD, *options, "-o", "ring", hot, 1, cwd=tmp_path)
    facts = info(host, tmp_path / "ring")
    assert facts["tags"] == {f"t{i}": "2.3" for i in range(len(files))}
    for name in ("nowhere", *bad):
        assert f"from {name}" in result.stderr and f"from {name}" in str(facts["notices"])


@pytest.mark.parametrize("tags, cause", [
    (["firmware"], "KEY="), (["=1"], "KEY="), (["2g=1"], "a letter"), (["my key=1"], "KEY="),
    (["k" * 33 + "=1"], "31 more"), (["a="], "empty"), (["a=" + "x" * 129], "128 bytes"),
    (["a-b=1", "A_B=2"], "twice"), ([f"k{i}=1" for i in range(17)], "at most 16")])
def test_a_bad_tag_is_refused(mote, tmp_path, tags, cause):
    (tmp_path / "conf").write_text("output = ring\n" + "".join(f"tag = {tag}\n" for tag in tags))
    result = mote("start", "--check", "-c", tmp_path / "conf", check=False)
    assert result.status == 2 and cause in result.stderr and f":{len(tags) + 1}:" in result.stderr


def test_pprof_has_them_as_labels(mote, host, hot, tool, tmp_path):
    ring, profile = tmp_path / "ring", tmp_path / "profile.pb.gz"
    for firmware in "2.3", "2.4":
        mote(*RECORD, "--tag", f"firmware={firmware}", "--tag", "pid=x", "-o", ring, hot, 100)
    host("export", "--recording", "all", "-o", profile, ring)

    def pprof(*options):
        return tool("pprof")("-symbolize=none", "-sample_index=0", *options, profile).stdout

    assert re.findall(r"^ *(\w+): Total", pprof("-tags"), re.MULTILINE) == [
        "comm", "firmware", "pid", "tag_pid", "tid"]
    for number, firmware in (1, "2.3"), (2, "2.4"):
        assert f"accounting for {info(host, ring, '--recording', number)['samples']}," in pprof(
            "-top", "-nodefraction=0", f"-tagfocus=firmware={firmware}")
    assert re.search(r"^ +2  firmware=2.4$", host("info", ring).stdout, re.MULTILINE)


def test_a_finding_has_the_tags_of_its_recordings(host, tmp_path):
    def troubled(*names):
        def scenario(boot):
            for name in names * boot.at(0.5):
                if name == "trigger":
                    boot.records.append(note(TRIGGER, BOOTED + boot.time + 1, data="snapshot"))
                else:
                    boot.log(f"{name}[9]: segfault at 0 ip 7f10 sp 7ffc error 4 in a.so[7f00+1000]")
        return scenario

    lives = [(None, ["old", "trigger"]), ("2.2", ["old"]), ("2.3", ["camera", "trigger"]),
             ("2.4", ["trigger"]), ("2.3", [])]
    ring = write(tmp_path / "ring", *(
        Boot(troubled(*names), i, DAY, 40, i + 1, i * DAY, tags=firmware and {"firmware": firmware})
        for i, (firmware, names) in enumerate(lives)))
    summary = host("summary", "--json", ring).json()
    assert summary["tags"] == {"firmware": "2.3"}
    assert [boot["tags"].get("firmware") for boot in summary["boots"]] == [
        None, "2.2", "2.3", "2.4", "2.3"]
    assert {each["task"]: (each["tags"], each["tag_values"]["firmware"])
            for each in summary["findings"]} == {
        "old": ({}, ["", "2.2"]), "camera": ({"firmware": "2.3"}, ["2.3"]),
        None: ({}, ["", "2.3", "2.4"])}
    lines = {line.strip() for line in host("summary", ring).lines}
    assert {"Tag firmware: none, then 2.2, then 2.3, then 2.4, and now 2.3 again",
            "only firmware 2.3", "firmware none, 2.2"} <= lines
