# The graph of mote-host. SANITIZE=1 builds it under ASan and UBSan.

include scripts/make/rules.mk
include scripts/make/native.mk

ifeq ($(SANITIZE),1)
out := $(O)/obj/host-sanitize
mode := -O1 -g $(sanitize-flags)
else
out := $(O)/obj/host
mode := -O2 -g
endif

cc := $(HOSTCC) $(host-cflags) $(mode) $(HOSTCFLAGS)
inputs := $(call compile,$(out),$(host-objs),$(cc)) $(out)/shared.a

$(call archive,$(out)/shared.a,$(call compile,$(out),$(shared-objs),$(cc)))
$(call rule,LD,$(O)/mote-host,$(inputs), \
	$(HOSTCC) $(mode) $(HOSTLDFLAGS) -o $(O)/mote-host $(inputs) $(host-libs))

all: $(O)/mote-host
