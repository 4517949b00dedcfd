"""The build: budgets, configurations, other people's toolchains, and installing a release."""

import os
import re
import shutil
import struct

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
KCONFIGS = [ROOT / "Kconfig", *(path for layer in ("arch", "core", "drivers", "cmd")
                                for path in (ROOT / layer).rglob("Kconfig"))]

PT_LOAD, PT_INTERP = 1, 3
LARGEST_PAGE = {"arm64": 64 << 10}
STACK_LIMIT = 128 << 10

boards = pytest.mark.parametrize("board", [name for name in BOARDS if Machine.named(name).wanted])


def segments(path):
    """The (type, offset, address, alignment) of each program header."""
    elf = path.read_bytes()
    wide = elf[4] == 2
    start, size, count = struct.unpack_from("<32xQ14xHH" if wide else "<28xI10xHH", elf)
    layout = "<I4xQQ24xQ" if wide else "<III16xI"
    return [struct.unpack_from(layout, elf, start + i * size) for i in range(count)]


def compiled(result):
    return re.findall(r"^  CC +obj/device/(\S+)", result.stdout, re.MULTILINE)


def records_hot(mote, host, hot, folder):
    ring = folder / "job.ring"
    run(mote, "record", "-e", "cpu-clock:u", "-g", "-o", ring, hot, 100)
    return "hot_leaf" in run(host, "report", ring).stdout


@boards
@pytest.mark.parametrize("profile", ["tiny", "defconfig"])
def test_size_is_within_budget(board, profile):
    assert Footprint.of(build.mote(board, profile)).excess(profile) == []


def test_size_with_libbpf_is_within_budget():
    assert Footprint.of(build.mote(NATIVE, "full")).excess("full") == []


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
    used = set(run("grep", "-rohP", pattern, "arch", "core", "drivers", "cmd", cwd=ROOT).lines)
    table = (ROOT / "board/common/kernel-options.txt").read_text()
    assert (used | set(re.findall(r"^[A-Z]\w+", table, re.M))) - defined == set()


@pytest.mark.parametrize("board", BOARDS)
def test_defconfig_is_minimal_and_every_fragment_applies(board, tmp_path):
    result = make(f"O={tmp_path}", f"qemu-{board}_defconfig", "savedefconfig", "full.config",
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


@pytest.mark.parametrize("goal, cure", [("all", "choose a board"),
                                        ("tiny.config", "choose a board"),
                                        ("qemu-mips_defconfig", "qemu-arm64")])
def test_wrong_goal_names_the_cure(goal, cure, tmp_path):
    result = make(f"O={tmp_path}", goal, check=False)
    assert result.status and cure in result.stderr


def test_kernel_fragment_follows_the_configuration(tmp_path):
    whole = make(f"O={tmp_path}", NATIVE_BOARD, "kernel-fragment").lines
    tiny = make(f"O={tmp_path}", "tiny.config", "kernel-fragment").lines

    assert "CONFIG_PERF_EVENTS=y" in tiny and set(tiny) < set(whole)
    assert "CONFIG_FUNCTION_GRAPH_TRACER=y" in set(whole) - set(tiny)
    # The guests do all that mote can, and their kernel knows each of these options by this name.
    kernel = (Machine.named(NATIVE).folder / "config").read_text().splitlines()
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
    assert os.access(tmp_path / "etc/init.d/mote", os.X_OK)
    assert (tmp_path / "etc/mote.conf").read_text() == "# mine\n"


def test_release_installs_programs_that_do_the_main_job(tmp_path, hot):
    if not (ROOT / ".git").exists():
        pytest.skip("a tarball is made from a git checkout, and this is none")
    run("git", "clone", "-q", ROOT.as_uri(), tmp_path / "clone")
    make("dist", cwd=tmp_path / "clone")
    tarball, = (tmp_path / "clone/build").glob("mote-*.tar.gz")
    run("tar", "-xf", tarball, "-C", tmp_path)
    shutil.rmtree(tmp_path / "clone")
    tree = tmp_path / tarball.name.removesuffix(".tar.gz")

    make("install", f"PREFIX={tmp_path}/prefix", *QUICK, "HOSTCC=clang", "HOSTCFLAGS=-O0 -g0",
         cwd=tree)
    shutil.rmtree(tree)

    mote, host = tmp_path / "prefix/bin/mote", tmp_path / "prefix/bin/mote-host"
    assert records_hot(mote, host, hot, tmp_path)
    for program in (mote, host):
        assert tree.name.removeprefix("mote-") in run(program, "--version").stdout

    share = tmp_path / "prefix/share"
    page = run("groff", "-man", "-ww", "-Tascii", "-P-cbou", share / "man/man1/mote.1")
    assert page.stderr == "" and re.search(r"--stop-after TIME\s+stop after this", page.stdout)
    offers = run("bash", "-c", f". {share}/bash-completion/completions/mote-host; COMP_CWORD=2; "
                 f"COMP_WORDS=(- report --sy); _mote {host} --sy; echo ${{COMPREPLY[*]}}")
    assert offers.lines == ["--sysroot --symbols"]


@pytest.mark.guests("arm64")
def test_demo_names_functions_of_real_programs_and_of_the_kernel(machine):
    output = make("demo", f"O={build.OUT}", f"BOARD=qemu-{machine.board.name}").stdout
    assert "luaV_execute" in output and "kernel" in output
    pages = re.findall(r"file://(\S+)", output)
    assert len(pages) == 2 and all(os.path.getsize(page) for page in pages)
