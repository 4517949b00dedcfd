# The graph of the unit tests (KIND=unit), of those named *_threads once more under
# ThreadSanitizer (KIND=threads), and of the fuzzers (KIND=fuzz). T=name picks some.
#
# Each is one program, linked against a sanitized archive of everything but the two main
# functions, from which it pulls only what it uses.

include scripts/make/rules.mk

out := $(O)/obj/$(KIND)
include scripts/make/everything.mk

ifeq ($(KIND),fuzz)
override HOSTCC := clang
prefix := tests/fuzz/fuzz_
instrument := -fsanitize=fuzzer-no-link
runtime := -fsanitize=fuzzer
else
prefix := tests/unit/test_
endif

include scripts/make/native.mk

names := $(patsubst $(prefix)%.c,%,$(wildcard $(prefix)*.c))
chosen := $(or $(patsubst test_%,%,$(patsubst fuzz_%,%,$(subst $(comma), ,$(T)))),$(names))
$(foreach name,$(filter-out $(names),$(chosen)),$(error no $(prefix)$(name).c; there are: $(names)))

ifeq ($(KIND),threads)
chosen := $(filter %_threads,$(chosen))
# gcc warns of the fence in app_ring.c, whose other side is another process anyway.
sanitize-flags := -fsanitize=thread -Wno-tsan
# mote-host has one thread.
host-objs :=
endif

mode := -O1 -g $(sanitize-flags)
host-cc := $(HOSTCC) $(host-cflags) $(mode) $(instrument) $(HOSTCFLAGS)
device-cc := $(filter-out -DMOTE_HOST,$(host-cc)) -include $(out)/autoconf.h
test-cc := $(host-cc) -include $(out)/autoconf.h $(if $(runtime),-Wno-missing-prototypes)

device-objs := $(filter-out $(shared-objs) cmd/main.o,$(call listed,obj-y,arch/ drivers/ cmd/))
support-objs := $(patsubst %.c,%.o,$(wildcard tests/unit/support/*.c))

$(call archive,$(out)/all.a, \
	$(call compile,$(out),$(support-objs),$(test-cc)) \
	$(call compile,$(out),$(shared-objs) $(filter-out host/mote_host.o,$(host-objs)),$(host-cc)) \
	$(call compile,$(out),$(device-objs),$(device-cc)))

programs := $(addprefix $(prefix),$(chosen))
$(foreach p,$(programs),$(call rule,LD,$(out)/$p, \
	$(call compile,$(out),$p.o,$(test-cc)) $(out)/all.a, \
	$(HOSTCC) $(mode) $(runtime) -o $(out)/$p $(out)/$p.o $(strip $(file <$p.ldflags)) \
		$(out)/all.a -Wl$(comma)--no-whole-archive $(host-libs) -lcmocka))

.PHONY: programs run
programs: $(addprefix $(out)/,$(programs))
	@:

# RUN=0 only builds.
all: $(if $(filter 0,$(RUN)),programs,run)

SECONDS ?= 600
run: programs
ifeq ($(KIND),fuzz)
	$(Q)$(foreach p,$(programs),scripts/fuzz $(out)/$p -max_total_time=$(SECONDS) &&) true
else
	$(Q)failed=; for p in $(programs); do $(out)/$$p || failed="$$failed $$p"; done; \
		[ -z "$$failed" ] || { echo "FAILED:$$failed"; exit 1; }
endif
