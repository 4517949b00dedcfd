"""The deepest stack of the device program, from the call graph that gcc writes beside it.

gcc gives each function's frame and direct calls, but only the place of an indirect call. The
source at that place says how to resolve it: a call through a member reaches whatever is stored in
a member of that name, and any other reaches the functions that are passed around as callbacks.
No function is counted twice on a path, as mote has no recursion. libc's frames are not included.
"""

import re
from collections import defaultdict
from functools import cache
from pathlib import Path

from rig.process import ROOT

NODE = re.compile(r'node: \{ title: "(.+?)" label: "([\w.]+)\\n.*?\\n(\d+) bytes')
EDGE = re.compile(r'edge: \{ sourcename: "(.+?)" targetname: "(.+?)"(?: label: "(.+?):(\d+):\d+")?')
MEMBER_CALL = re.compile(r"(?:\.|->)(\w+)\(")
MEMBER_VALUE = re.compile(r"(?:\.|->)(\w+) =([^;,{}]*)")
NOT_CALLED = re.compile(r"(?<![.>\w])(\w+)\s*[,;)}]")
NOT_CODE = re.compile(r'/\*.*?\*/|"(?:\\.|[^"\\\n])*"', re.DOTALL)


@cache
def _lines(path: str) -> list[str]:
    return (ROOT / path).read_text().splitlines()


class CallGraph:
    def __init__(self, folder: Path):
        # With link-time optimization, only the link has a call graph.
        files = list(folder.glob("*.ci")) or list(folder.glob("obj/device/**/*.ci"))
        text = "".join(file.read_text() for file in files)

        self.frames: dict[str, int] = {}
        # By source name: the optimizer makes copies, and static names repeat.
        self._copies: dict[str, set[str]] = defaultdict(set)
        for title, name, size in NODE.findall(text):
            self.frames[title] = int(size)
            self._copies[name.split(".")[0]].add(title)

        self._members: dict[str, set[str]] = defaultdict(set)
        self._callbacks: set[str] = set()
        for layer in ("arch", "core", "os", "drivers", "cmd"):
            for source in (ROOT / layer).rglob("*.[ch]"):
                self._note_pointers(NOT_CODE.sub("", source.read_text()))

        self.calls: dict[str, set[str]] = defaultdict(set)
        for caller, callee, path, line in EDGE.findall(text):
            self.calls[caller] |= (self._resolve(path, line) if callee == "__indirect_call"
                                   else {callee} & self.frames.keys())

    def _functions(self, names: list[str]) -> set[str]:
        return {title for name in names for title in self._copies.get(name, ())}

    def _note_pointers(self, code: str) -> None:
        for member, value in MEMBER_VALUE.findall(code):
            self._members[member] |= self._functions(re.findall(r"\b\w+\b(?!\()", value))
        self._callbacks |= self._functions(NOT_CALLED.findall(MEMBER_VALUE.sub("", code)))

    def _resolve(self, path: str, line: str) -> set[str]:
        members = MEMBER_CALL.findall(_lines(path)[int(line) - 1]) if path else []
        return {title for member in members for title in self._members[member]} or self._callbacks

    def deepest(self) -> list[str]:
        """The chain of calls from main that takes the most stack."""
        best: dict[str, list[str]] = {}

        def visit(function: str, callers: set[str]) -> list[str]:
            if function not in best:
                callers = callers | {function}
                callees = sorted(self.calls[function] - callers)
                chains = [visit(callee, callers) for callee in callees]
                best[function] = [function] + max(chains, key=self.size, default=[])
            return best[function]

        return visit("main", set())

    def size(self, chain: list[str]) -> int:
        return sum(self.frames[function] for function in chain)
