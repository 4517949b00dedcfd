"""Runs each cmocka program of unit/, and each fuzzer of fuzz/ briefly and repeatably."""

import os
import re

import pytest

from rig import build
from rig.process import ROOT, run

FUZZ_RUNS = 2000


def programs(pattern):
    return sorted(path.stem for path in ROOT.glob(pattern))


def run_cases(program, record_property):
    result = run(program, cwd=ROOT)
    output = result.stdout + result.stderr
    passed = len(re.findall(r"^\[ +OK \]", output, re.MULTILINE))
    skipped = set(re.findall(r"^\[ +SKIPPED +\] (\w+)$", output, re.MULTILINE))
    record_property("cmocka", passed)
    if skipped:
        pytest.skip(f"{passed} cases passed, but these did not run: {', '.join(sorted(skipped))}")
    assert passed


@pytest.mark.parametrize("name", programs("tests/unit/test_*.c"))
def test_unit(name, record_property):
    run_cases(build.checkers("unit") / name, record_property)


@pytest.mark.parametrize("name", programs("tests/unit/test_*_threads.c"))
def test_threads(name, record_property):
    """ThreadSanitizer makes a program that had a race exit with 66."""
    program = build.thread_checkers() / name
    assert "__tsan_init" in run("nm", program).stdout
    run_cases(program, record_property)


@pytest.mark.parametrize("name", programs("tests/fuzz/fuzz_*.c"))
def test_fuzz(name, tmp_path):
    result = run(ROOT / "scripts/fuzz", build.checkers("fuzz") / name, "-seed=1",
                 f"-runs={FUZZ_RUNS}", cwd=ROOT, env={**os.environ, "CORPUS": str(tmp_path)})
    assert int(re.search(r"number_of_executed_units: (\d+)", result.stderr)[1]) >= FUZZ_RUNS
