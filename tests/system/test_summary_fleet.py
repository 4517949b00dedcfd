"""mote-host summary of many files."""

import shlex

from synthetic import KMSG, note, preamble, segment
from synthetic_device import DAY, MIB, START, Boot, healthy, write


def crashing(name, times):
    def scenario(boot):
        if boot.index < times:
            boot.log(f"{name}[{boot.random.randint(2, 9999)}]: segfault at {boot.index * 8:x} ip "
                     f"{boot.random.getrandbits(47):x} sp 7ffc00 error 4 in libc.so.6[7f00+1000]")
    return scenario


def leaking(boot):
    boot.process("camera", 300, anon=boot.noisy((5 + boot.share * 30) * MIB))


def test_groups_findings_and_reads_past_a_damaged_file(host, tmp_path):
    scenarios = [leaking, crashing("rare", 30), *[crashing("camera", 2)] * 7, healthy, leaking]
    rings = [write(tmp_path / f"ring{i}", Boot(scenario, i, DAY, 40, before=i * DAY, stopped=i > 0))
             for i, scenario in enumerate(scenarios)]
    (tmp_path / "junk").write_bytes(bytes(range(256)) * 40)
    paths = [*rings[:3], tmp_path / "junk", tmp_path / "gone", *rings[3:]]

    result = host("summary", "--json", *paths, check=False)
    assert result.status == 1 and "junk" in result.stderr and "gone" in result.stderr
    fleet = result.json()
    assert fleet["unreadable"] == [str(tmp_path / "junk"), str(tmp_path / "gone")]
    assert (fleet["files"], fleet["devices"], fleet["devices_with_findings"]) == (13, 11, 10)
    assert [boot["file"] for boot in fleet["boots"]] == list(map(str, rings))
    assert [(each["kind"], each["task"], each["devices"], each["count"])
            for each in fleet["findings"]] == [
        ("crash", "camera", 7, 14), ("crash", "rare", 1, 30), ("growth", "camera", 2, 2)]
    first = fleet["findings"][0]
    assert first["files"] == list(map(str, rings[2:7]))
    assert (first["last_date_ns"] - first["first_date_ns"]) // (DAY * 10**9) == 6
    assert "camera[" in host(*shlex.split(first["next"])[1:]).stdout

    text = host("summary", *paths, check=False).stdout
    assert "11 devices, 10 with findings; 2 files could not be read" in text
    assert "Boots: 1 running, 10 stopped" in text and f"on 7 devices: {rings[2]} " in text
    assert host("summary", *rings).status == 0


def test_counts_by_tag(host, tmp_path):
    def device(name, *lives):
        return write(tmp_path / name, *(
            Boot(scenario, i, DAY, 40, i + 1, i * DAY, tags=firmware and {
                "device": f"id-{name}", "firmware": firmware, "product": "bell"})
            for i, (firmware, scenario) in enumerate(lives))).name

    camera, logger = crashing("camera", 1), crashing("logger", 1)
    rings = [device("a", ("2.3", camera)), device("b", ("2.3", camera), ("2.4", logger)),
             device("c", ("2.3", healthy)), device("d", ("2.4", healthy)),
             device("e", ("2.2", logger), ("2.3", camera)), device("f", (None, logger))]
    fleet = host("summary", "--json", *rings, cwd=tmp_path).json()
    assert fleet["by_tag"] == {"firmware": {"2.3": 4, "2.4": 2, "2.2": 1}, "product": {"bell": 5}}
    assert fleet["name_tags"] == ["device"]
    findings = {each["task"]: each for each in fleet["findings"]}
    assert findings["camera"]["by_tag"] == {"firmware": {"2.3": 3}, "product": {"bell": 3}}
    assert findings["logger"]["by_tag"]["firmware"] == {"2.4": 1, "2.2": 1}
    assert findings["logger"]["names"] == [{"device": "id-b"}, {"device": "id-e"}, {}]

    lines = [line.strip() for line in host("summary", *rings, cwd=tmp_path).lines]
    assert {"Tag firmware: 2.3 (4), 2.4 (2), 2.2 (1)", "only firmware 2.3 (3 of 4)",
            "firmware 2.2 (1 of 1), 2.4 (1 of 2)", "product bell (2 of 5)",
            "on 3 devices: b (device=id-b) e (device=id-e) f"} <= set(lines)
    # What all devices have in common tells no finding from another.
    assert "product bell" not in host("summary", *rings[:5], cwd=tmp_path).stdout


def test_partly_damaged_file_gives_what_is_left(host, tmp_path):
    whole = write(tmp_path / "whole", Boot(crashing("camera", 1), 0, DAY, 400),
                  Boot(crashing("camera", 1), 1, DAY, 40, 2, DAY))
    data = bytearray(whole.read_bytes())
    data[5000:5010] = bytes(10)
    (tmp_path / "torn").write_bytes(data)
    result = host("summary", "--json", whole, tmp_path / "torn")
    assert "torn: damage has made" in result.stderr
    assert result.json()["findings"][0]["devices"] == 2


def test_memory_does_not_grow_with_the_fleet(host, tool, tmp_path):
    """Each device has an id, and 20 KiB of lines that no other has."""
    def peak_kib(count):
        result = tool("time")("-f", "%M", host, "summary", "--json", *range(count), cwd=tmp_path)
        assert result.json()["findings"][0]["devices"] == count
        assert result.json()["name_tags"] == ["device"]
        assert sum(result.json()["by_tag"]["firmware"].values()) == count
        return int(result.stderr.splitlines()[-1])

    for device in range(1000):
        (tmp_path / str(device)).write_bytes(b"".join(segment([
            preamble(1, START, f"boot{device}",
                     f"tag.device=id{device}\ntag.firmware={device % 3}"),
            *(note(KMSG, 2 + i, 3, data=f"mmc0: sector {device} {i} " + "failed " * 140)
              for i in range(20))])))
    assert peak_kib(1000) < peak_kib(10) + 1024
