# The front door of the build: 'make help' lists the targets, docs/building.md explains them.
#
# The device program, the host program and the test programs compile the same folders with
# different settings. Each is therefore one flat dependency graph of its own, in scripts/make/.

export MOTE_VERSION := 0.2.0

O ?= build
override O := $(abspath $(O))
export O

MAKEFLAGS += --no-print-directory --no-builtin-rules
graph = $(MAKE) -f scripts/make/$1.mk O=$(O)
include scripts/make/variables.mk

packages := scripts/setup/packages
# Debian's interpreter, which sees the python3-* packages.
PYTHON ?= /usr/bin/python3
JOBS ?= 2
export PYTHONDONTWRITEBYTECODE := 1

define help
make demo [BOARD=qemu-arm64]   set up, build, let a guest go wrong and say what happened
make test [T=words]            set up, then every test, each on one of its guests
make test-all [T=words]        the same, on all of them

make BOARD_defconfig           $(notdir $(patsubst %/defconfig,%,$(wildcard board/*/defconfig)))
make FRAGMENT.config           on top of a board: $(notdir $(wildcard board/common/*.config))
make menuconfig                also alldefconfig, olddefconfig, savedefconfig, randconfig
make                           mote, the device program
make host [SANITIZE=1]         mote-host, which needs no configuration
make bpf-examples              examples/bpf/, into bpf/
make kernel-fragment           the kernel options that this configuration needs
make install                   to DESTDIR and PREFIX; also install-device, install-host

make unit [T=name]             the unit tests alone
make fuzz [T=name]             each fuzzer for SECONDS=600
make lint [FILES=paths]        the formatters and linters
make size [BOARDS=names]       code, data, bss and stack for each board and profile
make bench [T=sections]        the comparison with perf and trace-cmd
make dist | clean

Output goes to O=DIR (default: build). CROSS_COMPILE or CC names your own toolchain.
endef

# Goals run in the order given, as in 'make qemu-arm_defconfig all'; each graph is parallel.
.NOTPARALLEL:
.PHONY: all host bpf-examples unit fuzz lint demo test test-all size bench menuconfig \
	alldefconfig olddefconfig savedefconfig randconfig configured kernel-fragment install \
	install-device install-host dist clean help FORCE

all: configured
	+@$(call graph,device)
	@$(call save-variables,device)

# Whoever names a compiler also sees to the libraries.
host:
	$(if $(HOSTCC)$(CROSS_COMPILE),,@$(packages) --if-debian host)
	+@$(call graph,host)
	@$(call save-variables,host)

bpf-examples:
	@$(packages) --if-debian bpf
	+@$(call graph,bpf)

%_defconfig: FORCE
	@scripts/configure $(O) board $*
	@$(call forget-variables,device)

%.config: FORCE
	@scripts/configure $(O) fragment $@

menuconfig alldefconfig olddefconfig savedefconfig randconfig configured:
	@scripts/configure $(O) $@

kernel-fragment: configured
	@scripts/kernel-fragment $(O)/.config

unit fuzz:
	@$(packages) --if-debian host $@
	+@$(call graph,check) KIND=$@
	+@$(if $(filter unit,$@),$(call graph,check) KIND=threads)

lint:
	@$(packages) host lint
	+@$(call graph,lint) --keep-going --output-sync

demo size:
	@$(packages) guest
	@$(PYTHON) scripts/$@ $(BOARD) $(BOARDS)

test: export MATRIX := spread
test-all: export MATRIX := all
test test-all:
	@$(packages) host bpf guest unit fuzz test
	@$(PYTHON) scripts/prepare
	@$(PYTHON) -m pytest -n $(JOBS) --dist loadgroup $(if $(T),-k '$(T)')

bench:
	@$(packages) host guest bench
	@PYTHONPATH=scripts:tests/system $(PYTHON) tests/bench $(T)

# An install is for one machine, so mote-host stays out of one that is for another processor.
install: install-device
	+@if scripts/runs-here $(O)/mote; then $(MAKE) install-host; else \
		echo "mote-host runs on this machine: install it with 'make install-host'"; fi

install-device:
	@[ -f $(O)/.config ] || scripts/configure $(O) native
	+@$(call make-as-before,device,all)
	@scripts/install $(O) device

install-host:
	+@$(call make-as-before,host,host)
	@scripts/install $(O) host

dist:
	@mkdir -p $(O)
	git archive --prefix=mote-$(MOTE_VERSION)/ -o $(O)/mote-$(MOTE_VERSION).tar.gz HEAD

clean:
	rm -rf $(addprefix $(O)/,obj bpf mote mote.* mote-host mote-host.cmd)

help:
	@:$(info $(help))
