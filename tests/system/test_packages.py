"""The packages for Buildroot, Yocto and OpenWrt: built in those trees, and then run in a guest.

The trees are no part of the project. Their own compilers need downloads, so each gets that of
scripts/setup/sdk. Nothing here uses the network, or writes to a tree.
"""

import os
import re
import shutil
import tempfile
from pathlib import Path

import pytest

from crashing import crash, crashes, install
from rig import process
from rig.build import BUILD_TIMEOUT
from rig.process import ROOT, run

PACKAGING = ROOT / "packaging"
RECIPE, = PACKAGING.glob("yocto/*/mote/*.bb")
VERSION = re.search(r"MOTE_VERSION := (.*)", (ROOT / "Makefile").read_text())[1]
TRIPLET = "aarch64-linux-musl"
LOADER = "/lib/ld-musl-aarch64.so.1"

YOCTO_CONFIG = f"""
MACHINE = "qemuarm64"
TCLIBC = "musl"
INIT_MANAGER = "sysvinit"
BB_NO_NETWORK = "1"
CONNECTIVITY_CHECK_URIS = ""
INHERIT:remove = "create-spdx uninative"
INHERIT += "alone"
PACKAGE_CLASSES = "package_deb"

# This machine's tools, for those that the tree would download and build.
HOSTTOOLS += "dpkg-deb"
PATCHTOOL = "patch"
DEBUG_PREFIX_MAP:remove = "-fcanon-prefix-map"
PSEUDO_SYSROOT = "${{TOPDIR}}/../pseudo"
SDK_TOOL = "${{TOPDIR}}/../sdk/bin/{TRIPLET}-"
CC:class-target = "${{SDK_TOOL}}gcc ${{HOST_CC_ARCH}}"
STRIP:class-target = "${{SDK_TOOL}}strip"
OBJCOPY:class-target = "${{SDK_TOOL}}objcopy"
OBJDUMP:class-target = "${{SDK_TOOL}}objdump"
READELF:class-target = "${{SDK_TOOL}}readelf"
PACKAGE_DEBUG_SPLIT_STYLE = "debug-without-src"
SKIP_FILEDEPS = "1"
"""
# With 'bitbake -b', do_package calls this function, which the tree lacks.
ALONE_CLASS = "def staging_package_populate_pkgdata_dir(path, d):\n    bb.utils.mkdirhier(path)\n"

pytestmark = pytest.mark.guests("arm64:bare")


def tree_of(variable):
    if variable not in os.environ:
        pytest.skip(f"{variable} does not name that system's source tree")
    return Path(os.environ[variable]).resolve()


@pytest.fixture
def sdk():
    return process.setup("sdk", "arm64", "aarch64")


@pytest.fixture
def shell(tmp_path):
    """Runs a script with a clean environment, in which kconfig-frontends is missing."""
    def run_script(script, *prefix, cwd=tmp_path):
        tools = cwd / "tools-here"
        if not tools.exists():
            tools.mkdir()
            for path in Path("/usr/bin").iterdir():
                if not path.name.startswith("kconfig"):
                    (tools / path.name).symlink_to(path)
        return run(*prefix, "bash", "-ec", f"umask 022; {script}", cwd=cwd, timeout=BUILD_TIMEOUT,
                   env={"PATH": str(tools), "HOME": f"{cwd}/home", "LANG": "C.UTF-8"})

    return run_script


def boot_with(boot, sdk, root, *paths):
    """Boots with these files of a package, and /var/lib and /srv on the disk."""
    files = {path: root / path.lstrip("/") for path in ("/usr/bin/mote", "/etc/mote.conf", *paths)}
    assert LOADER in run("readelf", "-l", files["/usr/bin/mote"]).stdout
    storage = "#!/bin/sh\nmkdir -p /data/mote; ln -s /data /var/lib; ln -s /data /srv\n"
    return boot({**files, LOADER: sdk / "sysroot/lib/libc.so", "/etc/init.d/S10storage": storage},
                profile=None)


def check_recorder(guest, host, ring):
    install(guest)
    crash(guest, "fatal segv")
    guest.run("mote stop")
    assert [each["task"] for each in crashes(host, guest.get(ring))] == ["fatal"]


def test_the_packages_follow_the_tree():
    assert RECIPE.name == f"mote_{VERSION}.bb"
    assert run("md5sum", ROOT / "LICENSE").stdout[:32] in RECIPE.read_text()
    needed = {path.parent.name for path in ROOT.glob("*/Kbuild")} | {"Kconfig", "scripts", "board"}
    for path in RECIPE, *PACKAGING.glob("*/mote/Makefile"), *PACKAGING.rglob("mote.mk"):
        parts = re.search(r'MOTE_PARTS\W+([^"\n]*)', path.read_text())[1].split()
        assert needed <= set(parts) and all((ROOT / part).exists() for part in parts)


def test_the_config_of_an_image_keeps_its_ring_and_its_override_on_storage(mote, tmp_path):
    script = ROOT / "scripts/config-for-storage"
    (tmp_path / "image.conf").write_text(run(script, f"{tmp_path}/").stdout)
    settings = mote("start", "--check", "-c", tmp_path / "image.conf").lines
    assert {f"output = {tmp_path}/mote.ring", f"override = {tmp_path}/mote.conf"} <= set(settings)
    for folder in "", "data", "/my data", "/a,b":
        assert "give a full path" in run(script, folder, check=False).stderr


def test_the_procd_script_and_its_config(boot, host):
    """procd's part is only to run the command and to signal it."""
    files = PACKAGING / "openwrt/mote/files"
    guest = boot({"/etc/mote.conf": files / "mote.conf", "/etc/init.d/mote": files / "mote.init"},
                 profile="vitals")
    procd = """procd_open_instance() { :; }; procd_close_instance() { :; }
        procd_set_param() { [ $1 != command ] || { shift; "$@" 2>>log & }; }
        . /etc/init.d/mote; start_service; until mote status; do kill -0 $!; sleep 0.1; done"""
    guest.run("ln -s /data /srv")
    guest.run(f'set -e; {procd}; mote status | grep -x "pid: $!"; kill $!; wait $!')
    guest.run(f"set -e; {procd}; stop_service; mote status && exit 1; wait $!; stop_service")
    assert guest.run("grep -c 'written to /srv/mote.ring' log").lines == ["2"]
    result = host("summary", "--json", guest.get("/data/mote.ring")).json()
    assert [each["end"] for each in result["boots"]] == ["stopped"]


def test_buildroot(shell, sdk, boot, host, tmp_path):
    tree, external = tree_of("MOTE_BUILDROOT"), PACKAGING / "buildroot"
    (tmp_path / "mine.config").write_text("CONFIG_MAX_CPUS=3\n")
    (tmp_path / "defconfig").write_text(f"""BR2_aarch64=y
BR2_TOOLCHAIN_EXTERNAL=y
BR2_TOOLCHAIN_EXTERNAL_CUSTOM=y
BR2_TOOLCHAIN_EXTERNAL_PATH="{sdk}"
BR2_TOOLCHAIN_EXTERNAL_CUSTOM_PREFIX="{TRIPLET}"
BR2_TOOLCHAIN_EXTERNAL_GCC_12=y
BR2_TOOLCHAIN_EXTERNAL_HEADERS_6_1=y
BR2_TOOLCHAIN_EXTERNAL_CUSTOM_MUSL=y
BR2_TOOLCHAIN_EXTERNAL_HAS_SSP=y
BR2_DL_DIR="{tmp_path}/downloads"
BR2_PRIMARY_SITE="file://{tmp_path}/downloads"
BR2_PRIMARY_SITE_ONLY=y
BR2_PACKAGE_MOTE=y
BR2_PACKAGE_MOTE_CONFIG_FRAGMENT_FILES="{tmp_path}/mine.config"
""")
    shell(f"""find {external} -type f | xargs {tree}/utils/check-package --br2-external
        make -C {tree} O=$PWD/out BR2_EXTERNAL={external} BR2_DEFCONFIG=$PWD/defconfig defconfig
        # Headers that Buildroot would download, and that mote does not use.
        mkdir compat; touch compat/{{queue,cdefs}}.h
        printf "%s\\n" MUSL_COMPAT_HEADERS_{{SITE,OVERRIDE_SRCDIR}}=$PWD/compat >out/local.mk
        # It would also download a newer tar, though nothing is unpacked.
        make -C out BR2_TAR_HOST_DEPENDENCY= mote
        grep -x CONFIG_MAX_CPUS=3 out/build/mote*/build/.config
        test -d out/target/var/lib/mote -a -f out/host/*/sysroot/usr/include/mote_spans.h""")
    assert "GNU_RELRO" in run("readelf", "-l", tmp_path / "out/target/usr/bin/mote").stdout

    guest = boot_with(boot, sdk, tmp_path / "out/target", "/etc/init.d/S15mote")
    check_recorder(guest, host, "/data/mote/mote.ring")
    # The root of a guest is new in each boot, as after an upgrade.
    guest.run("(cat /etc/mote.conf; echo name = mine) >/var/lib/mote/mote.conf; sync")
    guest.power_cycle()
    guest.run("mote status --name mine")


def test_openwrt(shell, sdk, boot, host, tmp_path):
    """The package's own folder is built alone, as the tools and libraries need downloads."""
    tree = tree_of("MOTE_OPENWRT")
    (tmp_path / "config").write_text("".join(f"CONFIG_{line}\n" for line in f"""
        TARGET_armsr=y TARGET_armsr_armv8=y DEVEL=y EXTERNAL_TOOLCHAIN=y TOOLCHAIN_ROOT="{sdk}"
        TARGET_NAME="{TRIPLET}" TOOLCHAIN_PREFIX="{TRIPLET}-" EXTERNAL_TOOLCHAIN_LIBC_USE_MUSL=y
        PKG_FORTIFY_SOURCE_NONE=y USE_STRIP=y USE_APK=n PACKAGE_mote=y""".split()))
    package = "make TOPDIR=$PWD -C package/feeds/mote/mote"
    dump = shell(f"""cp -r {tree} tree; cd tree
        # Every other target and package would take minutes to scan.
        find target/linux -mindepth 2 -maxdepth 2 -name Makefile ! -path '*/armsr/*' -delete
        find package -mindepth 2 -name Makefile ! -path '*/toolchain/*' -delete
        echo src-link mote {PACKAGING}/openwrt >feeds.conf
        scripts/feeds update mote
        scripts/feeds install mote
        cp ../config .config; make defconfig
        grep -x CONFIG_MOTE_PROFILE_VITALS=y .config
        ln -s /usr/bin/{{fakeroot,sed,flock,patchelf}} staging_dir/host/bin
        # What the package of the C library would have left.
        echo libc.so | install -D /dev/stdin staging_dir/target-{TRIPLET}_musl/pkginfo/libc.provides
        mkdir staging_dir/target-{TRIPLET}_musl/stamp
        {package} compile
        {package} -s CHECK=1 DUMP=1 >../checked 2>&1
        {package} DUMP=1""")
    assert f"Version: {VERSION}-r1" in dump.lines
    assert not (tmp_path / "checked").read_text().strip()

    archive, = (tmp_path / "tree/bin").rglob(f"mote_{VERSION}-r1_*.ipk")
    shell(f"mkdir root; for part in control data; do tar -xOf {archive} ./$part.tar.gz | "
          "tar -xzC root; done")
    root = tmp_path / "root"
    assert (root / "conffiles").read_text().split() == ["/etc/mote.conf"]
    assert os.access(root / "etc/init.d/mote", os.X_OK) and (root / "srv").is_dir()
    guest = boot_with(boot, sdk, root)
    guest.run("mote start")
    check_recorder(guest, host, "/data/mote.ring")


def test_the_recipe_passes_oelint(tool):
    result = tool("oelint-adv")("--quiet", RECIPE, PACKAGING / "yocto/conf/layer.conf")
    assert result.stdout + result.stderr == ""


def test_yocto(shell, sdk, boot, host, tool):
    """The recipe's own tasks, without those of the recipes that it depends on."""
    tree, pseudo = tree_of("MOTE_YOCTO"), tool("pseudo")
    # BitBake is not for root, and another user cannot enter pytest's folders.
    user = [] if os.getuid() else "setpriv --reuid=65534 --regid=65534 --clear-groups".split()
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        folder.chmod(0o777)
        shutil.copytree(sdk, folder / "sdk", symlinks=True)
        (folder / "local.conf").write_text(YOCTO_CONFIG)
        (folder / "alone.bbclass").write_text(ALONE_CLASS)
        built = shell(f"""mkdir -p pseudo/usr/{{bin,lib/pseudo/lib}} build/classes
            ln -s {pseudo} pseudo/usr/bin; ln -s /usr/lib/*/pseudo/* pseudo/usr/lib/pseudo/lib
            source {tree}/oe-init-build-env $PWD/build
            cp ../local.conf conf; cp ../alone.bbclass classes
            echo 'BBLAYERS += "{PACKAGING}/yocto"' >>conf/bblayers.conf
            # From a tree that it cannot write to, BitBake leaves a file that stops its next run.
            for task in package_qa package_write_deb; do
                rm -f pyshtables.py; bitbake -b {RECIPE} -c $task
            done
            dpkg-deb -R tmp*/deploy/deb/*/mote_{VERSION}-*.deb ../root""", *user, cwd=folder)
        root = folder / "root"
        assert "QA Issue" not in built.stdout + built.stderr
        assert "/etc/mote.conf" in (root / "DEBIAN/conffiles").read_text().split()
        guest = boot_with(boot, sdk, root, "/etc/init.d/mote")
    guest.run("/etc/init.d/mote start")
    check_recorder(guest, host, "/data/mote/mote.ring")
