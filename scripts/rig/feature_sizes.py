"""What each Kconfig symbol's own objects take in the file, from the link map."""

import re
from collections import Counter
from pathlib import Path

from rig.process import ROOT

# An input section: its name, address, size and object. A long name has a line to itself.
SECTION = re.compile(r"^ \.s?(?:text|rodata|data)\S*\s+0x\w+ +0x(\w+) (\S+)$", re.M)
OPTIONAL = re.compile(r"^obj-\$\(CONFIG_(\w+)\) \+= (.*)", re.M)

SHARED, CODEC, LIBC = "the rest of mote", "the codec", "libc"


def _symbols() -> dict[str, str]:
    """For each optional object, the symbol that its Kbuild file gives it."""
    return {str(kbuild.parent.relative_to(ROOT) / name): symbol
            for layer in ("arch", "core", "drivers", "cmd")
            for kbuild in (ROOT / layer).rglob("Kbuild")
            for symbol, names in OPTIONAL.findall(kbuild.read_text()) for name in names.split()}


def feature_sizes(link_map: Path) -> Counter[str]:
    """In bytes. The map must be of a build without LTO, which would leave only one object."""
    symbols, sizes = _symbols(), Counter[str]()
    for size, path in SECTION.findall(link_map.read_text().split("memory map")[1]):
        _, is_own, name = path.partition("/obj/device/")
        fixed = CODEC if name.startswith("core/codec/") else SHARED if is_own else LIBC
        sizes[symbols.get(name, fixed)] += int(size, 16)
    return sizes
