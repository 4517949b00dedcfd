"""export --format openmetrics, loaded into a real Prometheus and queried there."""

import json
import re
import subprocess
from contextlib import contextmanager
from urllib.parse import urlencode
from urllib.request import ProxyHandler, build_opener

import pytest

from rig.process import TIMEOUT, run
from synthetic import preamble
from synthetic import write as write_records
from synthetic_device import HOUR, MIB, START, Boot, healthy, write

HOSTILE = 'a"} 1\n\\é\udcff'


def camera(boot):
    boot.process("camera", 300, cpu=0.5, anon=(5 + boot.index) * MIB)
    boot.process(HOSTILE, 301)
    boot.put("cpu", frequency=1_200_000)
    boot.put("thermal", "soc", temperature=-1500)
    boot.put("watch", "rssi", value=-80250)


@contextmanager
def serving(prometheus, folder):
    """It scrapes nothing, and listens on a port of the loopback that the kernel picks."""
    (folder / "empty.yml").touch()
    with subprocess.Popen(
            ["timeout", str(TIMEOUT), prometheus, "--config.file=empty.yml",
             "--storage.tsdb.path=data", "--storage.tsdb.retention.time=100y",
             "--web.listen-address=127.0.0.1:0"],
            cwd=folder, stderr=subprocess.PIPE, text=True) as server:
        def query(expression, time):
            url = f"http://{address[1]}/api/v1/query?" + urlencode(
                {"query": expression, "time": START + time})
            with build_opener(ProxyHandler({})).open(url, timeout=TIMEOUT) as answer:
                return [(each["metric"], float(each["value"][1]))
                        for each in json.load(answer)["data"]["result"]]

        try:
            log = ""
            while not ((address := re.search(r'"Listening on" address=(127\.0\.0\.1:\d+)', log)) and
                       "Server is ready" in log):
                line = server.stderr.readline()
                assert line, log
                log += line
            yield query
        finally:
            server.terminate()
            server.communicate()


def test_prometheus_loads_and_answers(host, tool, tmp_path):
    prometheus = tool("prometheus").path
    write(tmp_path / "cam1", Boot(camera, 1, HOUR, 60, tags={"firmware": "2.3", "name": 'a"\\'}),
          Boot(camera, 2, HOUR, 60, 2, 2 * HOUR, tags={"firmware": "2.4"}),
          Boot(camera, 4, HOUR, 60, 3, 4 * HOUR, tags={"firmware": "2.4"}))
    write(tmp_path / "cam2", Boot(healthy, 3, HOUR, 60))
    host("export", "--recording", "all", "-o", "fleet.om", "cam1", "cam2", cwd=tmp_path)
    run(prometheus.with_name("promtool"), "tsdb", "create-blocks-from", "openmetrics", "fleet.om",
        "data", cwd=tmp_path)
    samples = [line for line in (tmp_path / "fleet.om").read_text().splitlines() if line[0] != "#"]

    with serving(prometheus, tmp_path) as query:
        def value(expression, time=HOUR / 2):
            [(_, result)] = query(expression, time)
            return result

        assert query('mote_process_anon_bytes{name="camera"}', HOUR / 2) == [({
            "__name__": "mote_process_anon_bytes", "instance": "cam1", "name": "camera",
            "pid": "300", "firmware": "2.3", "tag_name": 'a"\\'}, 35 * MIB)]
        assert query('count by (firmware) (mote_mem_total_bytes)', 2.5 * HOUR) == [
            ({"firmware": "2.4"}, 1)]
        assert value('mote_process_anon_bytes{name="camera"}', 2 * HOUR + 60) == 6 * MIB
        assert value('rate(mote_process_cpu_seconds_total{name="camera"}[20m])') == pytest.approx(
            0.5, rel=0.02)
        assert value('resets(mote_process_cpu_seconds_total{name="camera",firmware="2.4"}[6h])',
                     5 * HOUR) == 1
        assert value("count(mote_mem_total_bytes)") == 2
        assert value("mote_cpu_frequency_hertz") == 1.2e9
        assert value("mote_thermal_temperature_celsius") == -1.5
        assert value("mote_watch_value") == -80.25
        assert value('rate(mote_irq_interrupts_total{instance="cam2"}[30m])') == pytest.approx(
            250, rel=0.1)
        [(labels, _)] = query('mote_process_fds{pid="301"}', 0)
        assert labels["name"] == 'a"} 1\\x0a\\é\\xff'
        names = {line.split("{")[0] for line in samples}
        assert sum(value(f"sum(count_over_time({name}[6h]))", 5 * HOUR)
                   for name in names) == len(samples)


def test_what_has_no_place_in_time_is_left_out(host, tmp_path):
    ring = write(tmp_path / "ring", Boot(camera, 1, HOUR, 4, date=None),
                 Boot(camera, 1, HOUR, 4, 2), Boot(camera, 1, HOUR, 4, 3, HOUR / 2))
    result = host("export", "-f", "openmetrics", "--recording", "all", "--comm", "camera", ring)
    assert "recording 1: left out" in result.stderr and "clock went back" in result.stderr
    assert [float(line.split()[-1]) - START for line in result.lines
            if line.startswith("mote_process_fds")] == list(range(0, 5401, 900))

    refused = host("export", "-f", "openmetrics",
                   write_records(tmp_path / "plain", preamble(1, START)), check=False)
    assert refused.status == 1 and "--vitals" in refused.stderr and not refused.stdout
