"""pytest counts a cmocka program as one test; this adds up the cases inside them."""


def pytest_terminal_summary(terminalreporter):
    reports = [report for outcome in ("passed", "skipped")
               for report in terminalreporter.stats.get(outcome, ())]
    cases = [count for report in reports
             for name, count in getattr(report, "user_properties", ()) if name == "cmocka"]
    if cases:
        terminalreporter.line(f"{sum(cases)} cmocka cases passed, in {len(cases)} programs")
