# The graph of the example BPF programs. They are byte code, the same for every board of one byte
# order: BPF_TARGET=bpfeb makes them for a big-endian one.

include scripts/make/rules.mk

CLANG ?= clang

sources := $(wildcard examples/bpf/*.bpf.c)
object = $(O)/bpf/$(notdir $(1:.c=.o))

$(foreach s,$(sources),$(call rule,BPF,$(call object,$s),$s $(wildcard examples/bpf/*.h), \
	$(CLANG) $(bpf-cflags) -c -o $(call object,$s) $s))

all: $(foreach s,$(sources),$(call object,$s))
