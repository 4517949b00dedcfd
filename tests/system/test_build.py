"""The build: budgets, configurations, other people's toolchains, and installing."""

import os
import random
import re
import shutil
import struct
from pathlib import Path

import pytest

from rig import build
from rig.board import BOARDS, NATIVE, Machine
from rig.build import make
from rig.footprint import Footprint
from rig.process import ROOT, run
from rig.stack import CallGraph

# Twenty before a release; each costs a build.
RANDCONFIGS = int(os.environ.get("MOTE_RANDCONFIGS", 2))
# For builds whose size does not matter.
QUICK = ("CONFIG_LTO=", "CONFIG_OPTIMIZE_HOT=", "WERROR=1")
NATIVE_BOARD = f"qemu-{NATIVE}_defconfig"
KCONFIGS = [ROOT / "Kconfig", *(path for layer in ("arch", "core", "os", "drivers", "cmd")
                                for path in (ROOT / layer).rglob("Kconfig"))]

PT_LOAD, PT_INTERP = 1, 3
LARGEST_PAGE = {"arm64": 64 << 10, "mips": 64 << 10, "mipsel": 64 << 10}
STACK_LIMIT = 128 << 10

boards = pytest.mark.parametrize("board", [name for name in BOARDS if Machine.named(name).wanted])


def segments(path):
    """The (type, offset, address, alignment) of each program header."""
    elf = path.read_bytes()
    wide = elf[4] == 2
    order = ">" if elf[5] == 2 else "<"
    start, size, count = struct.unpack_from(order + ("32xQ14xHH" if wide else "28xI10xHH"), elf)
    layout = order + ("I4xQQ24xQ" if wide else "III16xI")
    return [struct.unpack_from(layout, elf, start + i * size) for i in range(count)]


def compiled(result):
    return re.findall(r"^  CC +obj/device/(\S+)", result.stdout, re.MULTILINE)


def records_hot(mote, host, hot, folder):
    ring = folder / "job.ring"
    run(mote, "record", "-e", "cpu-clock:u", "-g", "-o", ring, hot, 100)
    return "hot_leaf" in run(host, "report", ring).stdout


@boards
@pytest.mark.parametrize("profile", ["tiny", "vitals", "defconfig"])
def test_size_is_within_budget(board, profile):
    assert Footprint.of(build.mote(board, profile)).excess(board, profile) == []


def test_size_with_libbpf_is_within_budget():
    assert Footprint.of(build.mote(NATIVE, "full")).excess(NATIVE, "full") == []


@boards
def test_program_is_static_stripped_and_loads_with_any_page_size(board):
    program = build.mote(board)
    page = LARGEST_PAGE.get(board, 4096)
    headers = segments(program)
    loads = [header for header in headers if header[0] == PT_LOAD]

    assert loads and PT_INTERP not in [header[0] for header in headers]
    for _, offset, address, alignment in loads:
        assert alignment >= page and offset % page == address % page
    assert ".symtab" not in run("readelf", "-S", program).stdout


def test_stack_is_small_and_its_deepest_chain_is_found():
    graph = CallGraph(build.mote().parent)
    chain = graph.deepest()
    assert len(chain) > 5 and graph.size(chain) < STACK_LIMIT


def test_every_symbol_has_help():
    entries = [entry for path in KCONFIGS
               for entry in re.split(r"^(?:menu)?config ", path.read_text(), flags=re.M)[1:]]
    assert entries
    assert [entry.split()[0] for entry in entries if "\n\thelp\n" not in entry] == []


def test_every_symbol_that_code_tests_exists():
    """IS_ENABLED() of a misspelt symbol is quietly 0."""
    defined = {name for path in KCONFIGS
               for name in re.findall(r"^(?:menu)?config (\w+)", path.read_text(), re.M)}
    pattern = r"(IS_ENABLED\(CONFIG_|OPTION_IF\(|-\$\(CONFIG_)\K[A-Z][A-Z0-9_]+"
    layers = "arch", "core", "os", "drivers", "cmd"
    used = set(run("grep", "-rohP", pattern, *layers, cwd=ROOT).lines)
    table = (ROOT / "board/common/kernel-options.txt").read_text()
    assert (used | set(re.findall(r"^[A-Z]\w+", table, re.M))) - defined == set()


@pytest.mark.parametrize("board", BOARDS)
def test_defconfig_is_minimal_and_every_fragment_applies(board, tmp_path):
    result = make(f"O={tmp_path}", f"qemu-{board}_defconfig", "savedefconfig", "full.config",
                  f"qemu-{board}_defconfig", "vitals.config",
                  f"qemu-{board}_defconfig", "no-perf.config",
                  f"qemu-{board}_defconfig", "tiny.config")
    assert "warning" not in result.stderr
    assert (re.findall("^CONFIG.*", (tmp_path / "defconfig").read_text(), re.M) ==
            re.findall("^CONFIG.*", (ROOT / f"board/qemu-{board}/defconfig").read_text(), re.M))


def test_fragment_from_any_editor_applies_and_a_typo_is_named(tmp_path):
    fragment = tmp_path / "mine.config"
    fragment.write_bytes(b"\xef\xbb\xbfCONFIG_MAX_CPUS = 3\r\n\r\n # CONFIG_LTO is not set \r\n"
                         b"CONFIG_FTRASE=y")
    result = make(f"O={tmp_path}", NATIVE_BOARD, fragment)
    config = (tmp_path / ".config").read_text().splitlines()

    assert {"CONFIG_MAX_CPUS=3", "# CONFIG_LTO is not set"} <= set(config)
    assert re.findall("'(.*)' had no effect", result.stderr) == ["CONFIG_FTRASE=y"]


def random_settings(seed):
    """Most symbols keep their default. Numbers are in range or out of it."""
    dice = random.Random(seed)
    symbols = [found for path in sorted(KCONFIGS)
               for found in re.findall(r"^config (\w+)\n\t(bool|int)", path.read_text(), re.M)]
    values = {"bool": "yn", "int": (1, 12, 17, 20, 100, 5000, 1 << 30)}
    lines = [f"CONFIG_{name}={dice.choice(values[kind])}\n" for name, kind in symbols
             if dice.random() < 0.3 and not name.startswith("TARGET_")]
    return "".join(lines) + (ROOT / f"board/qemu-{dice.choice(list(BOARDS))}/defconfig").read_text()


@pytest.mark.parametrize("awk", ["mawk", "gawk"])
def test_configuring_without_kconfig_gives_the_same(awk, tool, tmp_path):
    tools = tmp_path / "tools"
    tools.mkdir()
    for name in "cat cmp cp dirname grep mkdir realpath rm sed tac touch".split():
        (tools / name).symlink_to(tool(name))
    (tools / "awk").symlink_to(tool(awk))

    def configure(folder, path):
        for action in (["alldefconfig"], ["fragment", tmp_path / "random.config"],
                       ["fragment", "dynamic.config"], ["savedefconfig"], ["sync"]):
            run(ROOT / "scripts/configure", folder, *action, env={"PATH": path})
        return [sorted(re.findall("^(?:#define |# )?CONFIG.*", (folder / name).read_text(), re.M))
                for name in ("autoconf.h", "include/config/auto.conf", "defconfig")]

    for seed in range(8):
        (tmp_path / "random.config").write_text(random_settings(f"{awk}{seed}"))
        expected = configure(tmp_path / "kconfig", os.environ["PATH"])
        assert len(expected[0]) > 10 and configure(tmp_path / "awk", tools) == expected


@pytest.mark.parametrize("goal, cure", [("all", "choose a board"),
                                        ("tiny.config", "choose a board"),
                                        ("qemu-sparc_defconfig", "qemu-arm64")])
def test_wrong_goal_names_the_cure(goal, cure, tmp_path):
    result = make(f"O={tmp_path}", goal, check=False)
    assert result.status and cure in result.stderr


def test_kernel_fragment_follows_the_configuration(tmp_path):
    whole = make(f"O={tmp_path}", NATIVE_BOARD, "kernel-fragment").lines
    tiny = make(f"O={tmp_path}", "tiny.config", "kernel-fragment").lines

    assert "CONFIG_PERF_EVENTS=y" in tiny and set(tiny) < set(whole)
    assert "CONFIG_FUNCTION_GRAPH_TRACER=y" in set(whole) - set(tiny)
    # The guests do all that mote can, and their kernel knows each of these options by this name.
    kernel = (Machine.named(NATIVE).folder / "config").read_text().replace("=m\n", "=y\n").split()
    absent = {line for line in whole if line.startswith("CONFIG")} - set(kernel)
    # The function tracer brings what this one would, and hides it.
    assert absent <= {"CONFIG_ENABLE_DEFAULT_TRACERS=y"}


def test_build_is_incremental_and_refuses_the_heap(tmp_path):
    def build_tiny(*args, **options):
        return make(f"O={tmp_path}", *QUICK, *args, **options)

    assert "cmd/main.o" in compiled(build_tiny(NATIVE_BOARD, "tiny.config", "all"))
    assert build_tiny(NATIVE_BOARD, "tiny.config", "all").stdout == ""
    os.utime(tmp_path / "obj/device/cmd/main.o", (1, 1))
    assert compiled(build_tiny()) == ["cmd/main.o"]

    result = build_tiny("LDFLAGS=-Wl,--undefined=opendir", check=False)
    assert result.status and "must not use the heap" in result.stderr and not compiled(result)
    assert "opendir" in result.stderr.split("says:")[1]


@pytest.mark.parametrize("compiler", ["gcc-glibc", "clang-glibc", "clang-musl"])
def test_own_toolchain_builds_clean_and_fetches_nothing(compiler, tmp_path, monkeypatch, host, hot):
    name, libc = compiler.split("-")
    flags = ["CFLAGS=-Wdate-time", "LDFLAGS=-Wl,--defsym=own_ldflags=1"]
    if libc == "musl":
        musl = build.compiler().parent
        flags[0] += f" -nostdlibinc -isystem {musl}/include"
        flags[1] += f" -B{musl}/lib -L{musl}/lib"
    monkeypatch.setenv("MOTE_CACHE", str(tmp_path / "cache"))

    result = make(f"O={tmp_path}", f"CC={name}", *flags, *QUICK, "V=1", NATIVE_BOARD, "all")

    assert result.stderr == "" and not (tmp_path / "cache").exists()
    assert all("-Wdate-time" in line for line in result.lines if " -c " in line)
    assert "own_ldflags" in run("nm", tmp_path / "mote.elf").stdout
    assert records_hot(tmp_path / "mote", host, hot, tmp_path)


@pytest.mark.parametrize("seed", range(1, RANDCONFIGS + 1))
def test_random_configuration_builds_and_runs(seed, tmp_path):
    # The last two keep it on this machine; the program has no loader here if it is not static.
    (tmp_path / "here.config").write_text(f"CONFIG_TARGET_{NATIVE.upper()}=y\nCONFIG_STATIC=y\n")
    make(f"O={tmp_path}", f"KCONFIG_SEED={seed}", f"KCONFIG_ALLCONFIG={tmp_path}/here.config",
         "WERROR=1", "randconfig", "all")
    assert "record" in run(tmp_path / "mote", "--help").stdout


def test_install_for_another_processor_leaves_the_host_program_out(tmp_path):
    folder = build.mote("arm").parent
    (tmp_path / "etc").mkdir()
    (tmp_path / "etc/mote.conf").write_text("# mine\n")

    make(f"O={folder}", "install", f"DESTDIR={tmp_path}", "PREFIX=/usr")

    assert [path.name for path in (tmp_path / "usr/bin").iterdir()] == ["mote"]
    assert (tmp_path / "usr/include/mote_spans.h").is_file()
    assert os.access(tmp_path / "etc/init.d/mote", os.X_OK)
    assert (tmp_path / "etc/mote.conf").read_text() == "# mine\n"


def test_install_keeps_the_variables_of_the_build(tmp_path):
    """A script stands in for the compilers: it notes its flags, and makes a program of nothing."""
    log, tools = tmp_path / "log", tmp_path / "tools"
    tools.mkdir()
    (tools / "my-strip").symlink_to(shutil.which("strip"))
    (tools / "my-gcc").write_text(f"""#!/bin/bash
        [[ " $* " =~ \\ -o\\ ([^ ]*) ]] || exec gcc "$@"
        echo "$*" >>{log}; cp /bin/true "${{BASH_REMATCH[1]}}" """)
    (tools / "my-gcc").chmod(0o755)

    def commands(*words, **environment):
        log.write_text("")
        run("make", "-j2", f"O={tmp_path}/out", *words, cwd=ROOT,
            env={"PATH": os.environ["PATH"], "HOME": tmp_path, **environment})
        return log.read_text().splitlines()

    mine = {"PATH": f"{tools}:{os.environ['PATH']}", "CPPFLAGS": "-DFROM_ENVIRONMENT"}
    install = "install", f"DESTDIR={tmp_path}/root"
    built = commands("alldefconfig", "tiny.config", "all", "host", "CROSS_COMPILE=my-", "WERROR=1",
                     "CFLAGS=-DTEXT='\"a, #b\"'", "LDFLAGS=-Wl,-rpath,'$$ORIGIN'", "CONFIG_LTO=",
                     "STRIP=my-strip", "HOSTCC=my-gcc", "HOSTCFLAGS=-O0", **mine)
    assert all(any(flag in line for line in built)
               for flag in ('-DTEXT="a, #b"', "$ORIGIN", "-DFROM_ENVIRONMENT", "-O0"))
    # As under sudo, the compiler is no longer on the path.
    assert commands(*install) == commands(*install) == []
    assert {path.name for path in (tmp_path / "root/usr/local/bin").iterdir()} == {"mote",
                                                                                   "mote-host"}
    link, = commands(*install, "LDLIBS=-lm")
    assert "$ORIGIN" in link and link.endswith("-lm")
    afresh = commands("install-device", install[1], f"CC={tools}/my-gcc")
    assert afresh and not any("-DTEXT" in line for line in afresh)
    assert commands("install-device", install[1]) == []


def test_a_program_whose_c_library_is_not_here_does_not_run_here(tmp_path):
    for loader, status in ("", 0), ("-Wl,--dynamic-linker=/lib/ld-elsewhere.so", 127):
        run("gcc", "-xc", "-", "-o", tmp_path / "program", *loader.split(), input=b"int main() {}")
        assert run(ROOT / "scripts/runs-here", tmp_path / "program", check=False).status == status


@pytest.mark.guests("arm64", "mips:router", each=True)
def test_demo_finds_what_went_wrong_and_its_commands_work(machine):
    output = make("demo", f"O={build.OUT}", f"BOARD=qemu-{machine.board.name}").stdout
    assert re.findall(r"(?m)^\d .*Z  (\w+)$", output) == ["cut", "stopped"], output
    assert re.search(r"(?s)\n2 findings.*\ncrash +uploader crashed: SIGSEGV at 0x0, in parse_header"
                     r".* 3 times.*\ngrowth +the memory of camerad", output), output
    page, = re.findall(r"file://(\S+)", output)
    is_sampled = machine.kernel != "router"
    assert ("luaV_execute" in Path(page).read_text()) == is_sampled

    prelude = re.search(r"host\$ (cd .*)", output)[1]
    commands = re.findall(r"(?m)^ +(?:\$ )?(mote-host .*)", output)
    shown = [run("sh", "-ec", f"{prelude}; {command}").stdout for command in commands]
    assert len(shown) == 5 + is_sampled and all(shown)
    assert not is_sampled or ("luaV_execute" in shown[-1] and "[kernel]" in shown[-1])
