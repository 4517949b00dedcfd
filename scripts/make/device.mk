# The graph of mote, the device program, for the configuration in $(O)/.config.

include scripts/make/rules.mk

-include $(O)/include/config/auto.conf
$(O)/include/config/auto.conf: $(O)/.config $(kconfig-files)
	$(Q)scripts/configure $(O) sync

# Make reads this file again once it has brought auto.conf up to date.
ifdef CONFIG_TOOLCHAIN

ifeq ($(origin CC)$(CROSS_COMPILE),default)
toolchain := $(shell scripts/setup/toolchain $(CONFIG_TOOLCHAIN) $(if $(CONFIG_BPF),libbpf))
$(if $(toolchain),,$(error cannot prepare a toolchain; set CROSS_COMPILE or CC to use your own))
CC := $(toolchain)/cc
# Frame sizes and calls, from which 'make size' works out the deepest stack.
call-graph := -fcallgraph-info=su
else ifeq ($(origin CC),default)
CC := $(CROSS_COMPILE)gcc
endif

triplet := $(shell $(CC) $(CFLAGS) -dumpmachine)
$(if $(triplet),,$(error cannot run the compiler '$(CC)'; check CC and CROSS_COMPILE))
override ARCH := $(call arch-of,$(triplet))
$(if $(ARCH),,$(error arch/ has no folder for $(triplet); docs/architecture.md shows how to add one))
STRIP ?= $(shell $(CC) $(CFLAGS) -print-prog-name=strip)

macros := $(shell $(CC) $(CFLAGS) -dM -E -include limits.h -x c /dev/null)
compiler := $(if $(filter __clang__,$(macros)),clang,gcc)
libc := $(if $(filter __GLIBC__,$(macros)),glibc,musl)

include scripts/make/small.mk
$(read-kbuilds)

objs := $(call listed,obj-y,arch/ core/ os/ drivers/ cmd/)
hot-objs := $(if $(CONFIG_OPTIMIZE_HOT),$(filter $(objs),$(call listed,hot-y,$(folders))))

code-flags := $(small-cflags) $(if $(CONFIG_LTO),$(lto-$(compiler))) $(call-graph) \
	$(if $(CONFIG_DEBUG_INFO),-g) $(if $(CONFIG_STATIC),-fno-pie)
cc = $(CC) $(base-cflags) -include $(O)/autoconf.h $(code-flags) $1 $(CPPFLAGS) $(CFLAGS)
inputs := $(call compile,$(O)/obj/device,$(filter-out $(hot-objs),$(objs)),$(call cc,$(small-level))) \
	$(call compile,$(O)/obj/device,$(hot-objs),$(call cc,-O2))

# With link-time optimization the link needs CFLAGS, and clang would remark on those it does not use.
ldflags := $(small-ldflags) $(if $(CONFIG_STATIC),-static -no-pie) -Wl,-Map=$(O)/mote.map \
	$(if $(filter clang,$(compiler)),-Qunused-arguments)
libs := $(if $(CONFIG_BPF),-lbpf -lelf -lz) -pthread $(LDLIBS)

$(call rule,LD,$(O)/mote.elf,$(inputs), \
	$(CC) $(filter -W%,$(base-cflags)) $(code-flags) $(small-level) $(CFLAGS) $(ldflags) \
		$(LDFLAGS) -o $(O)/mote.elf $(inputs) $(libs))

# glibc allocates in its own start-up code, and libbpf is allowed to.
heapless := $(if $(CONFIG_BPF),,$(filter musl,$(libc)))

$(O)/mote: $(O)/mote.elf
	$(call say,STRIP,$@)
	$(Q)$(if $(heapless),scripts/check-heap $< $(O)/mote.map)
	$(Q)$(STRIP) -R .comment -o $@ $<

all: $(O)/mote

endif
