# mote has no address to name, and is only for the target.
# nooelint: oelint.var.mandatoryvar.HOMEPAGE,oelint.var.suggestedvar,oelint.var.bbclassextend
SUMMARY = "Flight recorder for small Linux devices"
DESCRIPTION = "Keeps vitals, the kernel log, crashes and profiles in a ring of fixed size, \
               for mote-host to explain."
SECTION = "devel"
LICENSE = "MIT"
LIC_FILES_CHKSUM = "file://LICENSE;md5=d517785f80e6ed8e72b98d8b5ed198c8"

# The source is the tree that holds this layer.
# nooelint: oelint.vars.fileextrapaths,oelint.vars.outofcontext
FILESEXTRAPATHS:prepend := "${@os.path.realpath(d.expand('${THISDIR}/../../../..'))}:"
# nooelint: oelint.vars.mispell.unknown
MOTE_PARTS = "Kconfig LICENSE Makefile arch board cmd core drivers host include os scripts"
SRC_URI = "${@' '.join('file://%s;subdir=${BP}' % part for part in d.getVar('MOTE_PARTS').split())}"

B = "${WORKDIR}/build"

inherit systemd update-rc.d

COMPATIBLE_HOST = "(aarch64|arm|i.86|mips|mipsel|riscv64|x86_64)-.*linux.*"

# For the ring, and for a mote.conf that is read instead of the one in /etc.
MOTE_STORAGE ?= "${localstatedir}/lib/mote"
# Full paths of files with CONFIG_ lines for mote's build. Their names end in .config.
MOTE_FRAGMENTS ?= ""

INITSCRIPT_NAME = "mote"
INITSCRIPT_PARAMS = "defaults 15 85"
SYSTEMD_SERVICE:${PN} = "mote.service"

EXTRA_OEMAKE = "-C ${S} O=${B}"

do_configure[cleandirs] = "${B}"
do_configure() {
    oe_runmake alldefconfig dynamic.config ${MOTE_FRAGMENTS}
    ${S}/scripts/config-for-storage '${MOTE_STORAGE}' >${B}/mote.conf
}

do_compile() {
    oe_runmake
}

do_install() {
    install -D -m 0755 ${B}/mote.elf ${D}${bindir}/mote
    install -D -m 0644 ${B}/mote.conf ${D}${sysconfdir}/mote.conf
    install -D -m 0755 ${S}/board/common/mote.init ${D}${INIT_D_DIR}/mote
    install -D -m 0644 ${S}/board/common/mote.service ${D}${systemd_system_unitdir}/mote.service
    install -D -m 0644 ${S}/include/mote_spans.h ${D}${includedir}/mote_spans.h
    install -d ${D}${MOTE_STORAGE}
}

FILES:${PN} += "${MOTE_STORAGE}"
CONFFILES:${PN} += "${sysconfdir}/mote.conf"
