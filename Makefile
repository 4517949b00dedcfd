# The front door of the build: 'make help' lists the targets, docs/building.md explains them.
#
# The device program, the host program and the test programs compile the same folders with
# different settings. Each is therefore one flat dependency graph of its own, in scripts/make/.

export MOTE_VERSION := 0.1.0

O ?= build
override O := $(abspath $(O))
export O

MAKEFLAGS += --no-print-directory --no-builtin-rules
graph = $(MAKE) -f scripts/make/$1.mk O=$(O)

# Goals run in the order given, as in 'make qemu-arm_defconfig all'; each graph is parallel.
.NOTPARALLEL:
.PHONY: all host unit fuzz bpf-examples menuconfig olddefconfig savedefconfig randconfig clean FORCE

all:
	+@$(call graph,device)

host:
	+@$(call graph,host)

unit fuzz:
	+@$(call graph,check) KIND=$@

bpf-examples:
	+@$(call graph,bpf)

%_defconfig: FORCE
	@scripts/configure $(O) board $*

%.config: FORCE
	@scripts/configure $(O) fragment $@

menuconfig olddefconfig savedefconfig randconfig:
	@scripts/configure $(O) $@

clean:
	rm -rf $(addprefix $(O)/,obj mote mote.* mote-host mote-host.cmd bpf)
