# Flags that make the device program small. Each was kept because 'make size' showed a gain.

small-cflags := -ffunction-sections -fdata-sections -fomit-frame-pointer \
	-fno-asynchronous-unwind-tables -fno-unwind-tables

# Without RELRO, and with no common page size to fit the data to, the file needs no padding. The
# segments keep the linker's alignment: a lower max-page-size would not load with 16K or 64K pages.
# A program that uses the system's libraries keeps the hardening of the system's toolchain.
small-ldflags-static := -Wl,-z,noseparate-code,-z,norelro,-z,common-page-size=16,--build-id=none
small-ldflags := -Wl,--gc-sections $(if $(CONFIG_STATIC),$(small-ldflags-static))

lto-gcc := -flto -flto-partition=one
lto-clang := -flto

small-cflags-gcc := -fno-move-loop-invariants
small-cflags-gcc-riscv := -msave-restore
small-cflags-gcc-arm64 := -mno-outline-atomics
small-cflags-gcc-mips := -mno-check-zero-division
small-cflags-gcc-x86 := -malign-data=abi

# Our own musl is built the same way; another libc may count on a 16-byte boundary.
small-cflags-own-i386 := -mpreferred-stack-boundary=2

# Only from version 12 does gcc have -Oz, and only for x86 does it differ from -Os.
small-level := $(if $(and $(toolchain),$(filter x86,$(ARCH))),-Oz,-Os)

small-cflags += $(small-cflags-$(compiler)) $(small-cflags-$(compiler)-$(ARCH)) \
	$(if $(toolchain),$(small-cflags-own-$(CONFIG_TOOLCHAIN)))
