"""perf as an independent reader of what the device recorded."""

from collections import Counter


class PerfReader:
    def __init__(self, host, perf, recording):
        self.perf, self.data = perf, recording.with_suffix(".data")
        self.summary = host("info", recording).stdout
        self.info = host("info", "--json", recording).json()
        host("export", "--format", "perf", "-o", self.data, recording)

    def script(self, fields, *options):
        """The words of each line of perf script."""
        lines = self.perf("script", "-i", self.data, "-F", fields, *options).lines
        return [line.split() for line in lines if line.strip()]

    def count(self, fields):
        """How many samples have each value of the fields."""
        return Counter(" ".join(words) for words in self.script(fields, "-G"))

    def dump(self):
        return self.perf("report", "-i", self.data, "-D").stdout

    def attrs(self):
        return self.perf("evlist", "-i", self.data, "-v").lines
