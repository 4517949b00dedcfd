# The graph of 'make lint': one stamp for each file that passed. FILES= names files or folders.

include scripts/make/rules.mk

out := $(O)/obj/lint
include scripts/make/everything.mk
include scripts/make/native.mk

FILES ?= .ci arch board cmd core drivers examples host include os packaging scripts tests
files := $(shell find $(wildcard $(FILES:%/=%)) /dev/null -type f -not -path '*/__pycache__/*' \
	-not -path 'tests/fuzz/seeds/*')
interpreted-by = $(shell awk 'FNR == 1 && /^#!.*$1$$/ { print FILENAME } { nextfile }' \
	$(files) /dev/null)

c-sources := $(filter %.c,$(files))
c-headers := $(filter %.h,$(files))
shell-scripts := $(sort $(filter %.sh,$(files)) $(call interpreted-by,sh))
python := $(sort $(filter %.py,$(files)) $(call interpreted-by,python3))

# Device code is checked against musl, and a folder of arch/ as its own target.
musl = -nostdlibinc -isystem $(shell scripts/setup/toolchain $1 $2)/include
device-flags := $(base-cflags) -include $(out)/autoconf.h
flags-arch/arm64 := $(device-flags) --target=aarch64-linux-musl $(call musl,arm64)
flags-arch/arm := $(device-flags) --target=armv7a-linux-musleabihf $(call musl,armhf)
flags-arch/riscv := $(device-flags) --target=riscv64-linux-musl $(call musl,riscv64)
flags-arch/mips := $(device-flags) --target=mipsel-linux-musl $(call musl,mipsel)
flags-device := $(device-flags) --target=x86_64-linux-musl $(call musl,amd64,libbpf)
flags-host := $(filter-out -Wa%,$(host-cflags))
flags-tests := $(flags-host) -include $(out)/autoconf.h -Wno-missing-prototypes
flags-tests/system/programs := $(flags-device) -Iinclude -Wno-missing-prototypes \
	-idirafter /usr/include/$(shell cc -print-multiarch)
flags-tests/system/programs/scenarios := $(flags-tests/system/programs)
flags-examples := $(bpf-cflags)
flags-examples/spans := $(flags-device) -Iinclude
flags-of = $(or $(flags-$(patsubst %/,%,$(dir $1))),$(flags-$(firstword $(subst /, ,$1))), \
	$(flags-device)) $($(dir $1)cflags-y)

# $(call check,LABEL,FILE,OTHER PREREQUISITES,COMMAND)
check = $(call rule,$1,$(out)/$2.$1,$2 $3,$4 && touch $(out)/$2.$1)$(eval all: $(out)/$2.$1)

$(foreach f,$(c-sources) $(c-headers),$(call check,STYLE,$f,.clang-format scripts/check-layers, \
	clang-format --dry-run -Werror $f && scripts/check-layers $f))

$(foreach f,$(shell-scripts),$(call check,SHELL,$f,,shellcheck -x $f))
$(foreach f,$(python),$(call check,FLAKE8,$f,.flake8,flake8 $f))

# clang's own warnings first; that pass also records which headers the file reads.
$(foreach f,$(c-sources),$(eval -include $(out)/$f.d)$(call check,TIDY,$f,.clang-tidy, \
	clang $(call flags-of,$f) -Werror -fsyntax-only -MMD -MP -MF $(out)/$f.d -MT $(out)/$f.TIDY $f \
	&& clang-tidy --quiet $f -- $(call flags-of,$f) -fno-caret-diagnostics))

typed := $(filter-out tests/%,$(python))
ifneq ($(typed),)
$(call check,MYPY,.mypy.ini,$(typed),mypy --cache-dir=$(out)/mypy $(typed))
endif
