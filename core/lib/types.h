/* SPDX-License-Identifier: MIT */
/* The kernel's short type names, and the few macros that every file wants. */
#pragma once

#include <errno.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

typedef uint8_t u8;
typedef uint16_t u16;
typedef uint32_t u32;
typedef unsigned long long u64;
typedef int8_t s8;
typedef int16_t s16;
typedef int32_t s32;
typedef long long s64;

#define KIB	      1024u
#define MIB	      (1024u * KIB)
#define NSEC_PER_USEC 1000ull
#define NSEC_PER_MSEC 1000000ull
#define NSEC_PER_SEC  1000000000ull
#define NEVER	      UINT64_MAX

#define ARRAY_SIZE(array)		    (sizeof(array) / sizeof((array)[0]))
#define BIT(n)				    (1ull << (n))
#define ALIGN_UP(value, unit)		    (((value) + (unit)-1) / (unit) * (unit))
#define container_of(pointer, type, member) ((type *)((char *)(pointer)-offsetof(type, member)))
#define PRINTF(format_at, arguments_at)	    __attribute__((format(printf, format_at, arguments_at)))

#define ALWAYS_INLINE inline __attribute__((always_inline))
#define NOINLINE      __attribute__((noinline))

/* Each argument is evaluated twice. */
#define min(a, b) ((a) < (b) ? (a) : (b))
#define max(a, b) ((a) > (b) ? (a) : (b))

/*
 * IS_ENABLED(CONFIG_X) is a constant 1 or 0, so code behind it always compiles and the optimiser
 * removes it. Kconfig leaves a disabled symbol undefined: pasting turns an enabled one into a
 * comma, which shifts the argument that is picked. The host reads any device, so it has it all.
 */
#ifdef MOTE_HOST
#define IS_ENABLED(symbol) 1
#else
#define IS_ENABLED(symbol)		 ENABLED_PASTE(symbol)
#define ENABLED_PASTE(value)		 ENABLED_SPLIT(ENABLED_COMMA_##value 1, 0, unused)
#define ENABLED_COMMA_1			 unused,
#define ENABLED_SPLIT(...)		 ENABLED_PICK(__VA_ARGS__)
#define ENABLED_PICK(first, second, ...) second
#endif

/* For the small helpers on the path of a record, which -Os would leave as calls, and the hottest of
 * their callers. */
#if IS_ENABLED(CONFIG_OPTIMIZE_HOT)
#define HOT_INLINE  ALWAYS_INLINE
#define HOT_FLATTEN __attribute__((flatten))
#else
#define HOT_INLINE inline
#define HOT_FLATTEN
#endif

/* Multiplying by it spreads a value over the top bits. It is part of the format. */
#define HASH_FACTOR 0x9e3779b1u

static inline u32 hash_32(u32 value, unsigned int bits)
{
	return value * HASH_FACTOR >> (32 - bits);
}
