"""What the host makes of the marks of spans and counters, in recordings with known times."""

import json
import re

import pytest

import synthetic as s

CAMERA, ENCODER, LOGGER = (10, 10), (10, 11), (20, 20)
MS = 1_000_000


def mark(time, text, writer=CAMERA):
    return s.note(s.MARK, time, *writer, text)


def span(time, length, name, writer=CAMERA):
    return mark(time, f"B|1|{name}", writer) + mark(time + length, "E|1", writer)


@pytest.fixture
def write(tmp_path):
    return lambda *records: s.write(
        tmp_path / "spans.mote", s.preamble(1, date=1.8e9), s.comm(1, 10, "camera"),
        s.comm(1, 11, "encoder"), s.comm(1, 20, "logger"), *records, s.note(s.END, 900))


def report(host, path, *options):
    whole = json.loads(host("report", "--spans", "--json", *options, path).stdout)
    return {**whole, **{row["name"]: row for row in whole["spans"] + whole["counters"]}}


def test_the_report_has_count_median_99th_percentile_and_worst(host, write):
    lengths = [(i * 37) % 200 + 1 for i in range(200)]
    path = write(*[span(2 + i, length / 1000, "frame") for i, length in enumerate(lengths)])
    frame = report(host, path)["frame"]
    assert (frame["count"], frame["median_ns"], frame["p99_ns"]) == (200, 100 * MS, 198 * MS)
    at = 2 + lengths.index(200)
    assert frame["worst"] == {"duration_ns": 200 * MS, "time_ns": s.ns(at), "task": "camera",
                              "date_ns": s.ns(1.8e9) + s.ns(at - 1), "pid": 10, "tid": 10,
                              "recording": 1}
    assert host("report", path).stdout.splitlines()[1].split() == [
        "200", "100.000", "198.000", "200.000", f"{at}.000000", "10", "camera", "frame"]


def test_spans_nest_within_their_own_thread(host, write):
    path = write(mark(2, "B|1|frame"), mark(3, "B|1|encode", ENCODER), mark(4, "B|1|read"),
                 mark(6, "E|1"), mark(8, "E", ENCODER), mark(9, "E|1|frame"))
    assert {row["name"]: (row["total_ns"] / 1e9, row["worst"]["task"])
            for row in report(host, path)["spans"]} == {
        "frame": (7, "camera"), "encode": (5, "encoder"), "read": (2, "camera")}
    assert re.search(r"encoder +11 +8.000000: mark: E  \(encode took 5.00 s\)",
                     host("script", path).stdout)
    assert [row["name"] for row in report(host, path, "--comm", "enc*")["spans"]] == ["encode"]
    assert report(host, path, "--time", "8.5,")["spans"][0]["total_ns"] == s.ns(7)


def test_what_makes_no_span_is_counted(host, write):
    path = write(mark(2, "E|1"), span(3, 1, "frame"),
                 mark(5, "B|1|frame"), s.note(s.LOSS, 6, 2), mark(50, "E|1"),
                 *[mark(60, "B|1|deep")] * 70, *[mark(61, "E|1")] * 70,
                 mark(100, "B|1|frame"))
    found = report(host, path)
    assert (found["stray_ends"], found["broken"], found["too_deep"]) == (2, 1, 6)
    assert (found["frame"]["count"], found["frame"]["open"], found["deep"]["count"]) == (1, 1, 64)
    assert found["frame"]["worst"]["duration_ns"] == s.ns(1)
    assert "frame, begun at 100.000000 by camera (10), had not ended after 13 min" in host(
        "report", "--spans", path).stdout


def test_no_span_reaches_from_one_window_into_the_next(host, write):
    def fired(time):
        return s.note(s.TRIGGER, time, s.ns(2), s.ns(1), "why")

    path = write(mark(2, "B|1|whole"), s.preamble(2.5), mark(2.75, "E|1"), fired(3),
                 mark(3.5, "B|1|frame"), s.preamble(47), mark(49, "E|1"), fired(50))
    found = report(host, path)
    assert (found["whole"]["count"], found["frame"]["count"], found["stray_ends"]) == (1, 0, 1)


def test_counters(host, write):
    path = write(mark(2, "C|1|queue|3"), mark(3, "C|1|queue|-7"), mark(4, "C|1|queue|12|video"),
                 mark(5, "C|1|queue|0.25", ENCODER), mark(6, "C|1|a|b|9"))
    found = report(host, path)
    assert [found["queue"][key]["value"] for key in ("least", "most", "last")] == [-7, 12, 0.25]
    assert found["queue"]["most"]["time_ns"] == s.ns(4) and found["a|b"]["count"] == 1


def test_other_text_stays_a_mark_and_has_its_writer(host, write):
    texts = ["Begin", "B|x|y", "B|1|", "E|", "C|1|queue", "C|1|queue|1e9", "C|1|n|" + "9" * 99]
    path = write(*[mark(2, text, LOGGER) for text in texts], mark(3, "mine", ENCODER),
                 span(4, 1, "frame"))
    moments = json.loads(host("info", "--json", path).stdout)["moments"]
    assert [(each["text"], each["task"], each["pid"], each["tid"]) for each in moments] == [
        *[(text, "logger", 20, 20) for text in texts], ("mine", "encoder", 10, 11)]
    for view in "script", "trace":
        assert "Begin" in host(view, path).stdout
        shown = host(view, "--comm", "encoder", path).stdout
        assert "mark: mine" in shown and "Begin" not in shown


def test_names_stay_text(host, write):
    path = write(span(2, 1, "\x1b[2J\nx"), mark(4, b"B|1|\xff" + b"n" * 1500), mark(5, "E|1"))
    assert sorted(len(row["name"]) for row in report(host, path)["spans"])[-1] < 140
    for view in ["report", "--spans"], ["script"]:
        assert "\x1b" not in host(*view, path).stdout


def test_a_recording_without_spans_says_how_to_get_some(host, write):
    assert "--markers" in host("report", "--spans", write(), check=False).stderr


def test_the_timeline_has_tracks_for_them(host, write, tmp_path):
    path = write(mark(2, "B|1|frame"), span(3, 1, "read"), mark(5, "E|1"), mark(5, "hello", LOGGER),
                 mark(6, "C|1|queue|3", ENCODER), mark(7, "C|1|load|1"), mark(8, "C|1|queue|4"))

    def tracks(*options):
        host("timeline", "-o", tmp_path / "page.html", *options, path)
        data = re.search('application/json">(.*?)</script>', (tmp_path / "page.html").read_text())
        return {(group["name"], track["name"]): track["counts"]
                for group in json.loads(data[1])["groups"] for track in group["tracks"]}

    assert tracks() == {(None, "marks"): [1], ("camera", "spans"): [1, 1],
                        ("camera", "counters"): [2, 1]}
    assert tracks("--comm", "logger") == {(None, "marks"): [1]}
