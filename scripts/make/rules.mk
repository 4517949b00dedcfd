# What every graph shares: compiler settings, the reader of Kbuild files, and the rule makers.

.DELETE_ON_ERROR:
.PHONY: all
all:
	@:

Q := $(if $(filter 1,$(V)),,@)
say = $(if $(Q),@printf '  %-7s %s\n' $1 $(patsubst $(O)/%,%,$(patsubst $(O)/obj/lint/%.$1,%,$2)))
comma := ,

werror := $(if $(filter 1,$(WERROR)),-Werror)
base-cflags := -std=gnu11 -I. -D_GNU_SOURCE -D_FILE_OFFSET_BITS=64 \
	-DMOTE_VERSION='"$(MOTE_VERSION)"' -fno-strict-aliasing \
	-Wall -Wextra -Wshadow -Wvla -Wmissing-prototypes -Wstrict-prototypes \
	-Werror=implicit-function-declaration \
	-Wno-unused-parameter -Wno-missing-field-initializers $(werror)

# <asm/types.h> lies in this machine's multiarch folder, where a BPF target does not look.
BPF_TARGET ?= bpf
bpf-cflags = -target $(BPF_TARGET) -O2 -g -I. -idirafter /usr/include/$(shell cc -print-multiarch) \
	-Wall $(werror)

sanitize-flags := -fsanitize=address,undefined -fno-sanitize-recover=all -fno-omit-frame-pointer

kconfig-files := Kconfig $(shell find arch core drivers cmd -name Kconfig)

# $(call arch-of,TRIPLET): the folder under arch/ for a compiler's target.
arch-of = $(strip \
	$(if $(filter x86_64-% i386-% i486-% i586-% i686-%,$1),x86, \
	$(if $(filter aarch64% arm64%,$1),arm64, \
	$(if $(filter arm% thumb%,$1),arm, \
	$(if $(filter riscv%,$1),riscv, \
	$(if $(filter mips-% mipsel-%,$1),mips))))))

# Reads FOLDER/Kbuild and keeps its lists as FOLDER/obj-y and so on, with paths from the root.
kbuild-lists := obj-y obj- hot-y hot- host-y host- assets-y
define read-kbuild
$(foreach list,$(kbuild-lists) cflags-y,$(eval $(list) :=))
$(eval include $1Kbuild)
$(foreach list,$(kbuild-lists),$(eval $1$(list) := $(addprefix $1,$($(list)))))
$(eval $1cflags-y := $$(cflags-y))
endef

# $(call listed,LISTS,FOLDERS): the objects in those lists, following entries that are folders.
listed = $(sort $(foreach entry,$(foreach folder,$2,$(foreach list,$1,$($(folder)$(list)))), \
	$(if $(filter %/,$(entry)),$(call listed,$1,$(entry)),$(entry))))

# Call once ARCH and the CONFIG_ symbols are known.
folders := $(dir $(shell find arch core os drivers cmd host -name Kbuild))
read-kbuilds = $(strip $(foreach folder,$(folders),$(call read-kbuild,$(folder))))

# A target depends on a file that holds its command, so it is remade when a flag or the list of
# its inputs changes. The file is written only then.
differ = $(subst x$1,,x$2)$(subst x$2,,x$1)
remember = $(if $(call differ,$(strip $(file <$1.cmd)),$(strip $2)), \
	$(shell mkdir -p $(dir $1))$(file >$1.cmd,$2))

# $(call rule,LABEL,TARGET,PREREQUISITES,COMMAND)
define rule-text
$2: $3 $2.cmd
	$$(call say,$1,$$@)
	$(Q)$(subst $$,$$$$,$(strip $4))
endef
rule = $(call remember,$2,$4)$(eval $(rule-text))

# $(call compile,OUT,OBJECTS,COMPILER AND FLAGS): makes OUT/x.o from x.c, and returns the paths.
compile = $(strip $(foreach o,$2, \
	$(call rule,CC,$1/$o,$(o:.o=.c) $($(dir $o)assets-y), \
		$3 $($(dir $o)cflags-y) -MMD -MP -c -o $1/$o $(o:.o=.c)) \
	$(eval -include $1/$(o:.o=.d)) $1/$o))

# $(call archive,TARGET,OBJECTS): thin, and by full path, since folders reuse file names.
archive = $(call rule,AR,$1,$2,rm -f $1 && ar rcsTP $1 $2)
