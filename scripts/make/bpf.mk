# The graph of the example BPF programs. They are byte code, the same for every board.

include scripts/make/rules.mk

CLANG ?= clang

# <asm/types.h> lies in this machine's multiarch folder, where a BPF target does not look.
bpf-cc := $(CLANG) -target bpf -O2 -g -Wall $(if $(filter 1,$(WERROR)),-Werror) -I. \
	-idirafter /usr/include/$(shell cc -print-multiarch)

sources := $(wildcard examples/bpf/*.bpf.c)
object = $(O)/bpf/$(notdir $(1:.c=.o))

$(foreach s,$(sources),$(call rule,BPF,$(call object,$s),$s $(wildcard examples/bpf/*.h), \
	$(bpf-cc) -c -o $(call object,$s) $s))

all: $(foreach s,$(sources),$(call object,$s))
