// SPDX-License-Identifier: MIT
/*
 * The unwinder and its guesses, on any registers and stack. The first byte picks a processor. Then
 * every four bytes are a word: a number, or an address in this program, in generated code or in the
 * stack.
 */
#include <assert.h>
#include <glib.h>

#include "core/lib/byte_order.h"
#include "host/unwind/unwind.h"
#include "os/stderr.h"

#define CODE_SIZE (4 * MIB)
#define WORDS_MAX 1024

enum {
	NUMBER,
	PROGRAM,
	GENERATED,
	STACK,
	NR_PLACES
};

static struct space *space;

static u64 start_of(unsigned int place)
{
	return 256 * MIB * place;
}

static u64 word_of(const u8 *bytes)
{
	u32 value = load_bytes(bytes, sizeof(value)), place = value % NR_PLACES;

	return start_of(place) + value / NR_PLACES % (place == STACK ? 8 * WORDS_MAX : CODE_SIZE);
}

/* What is interned lasts until the program ends. */
const char *__asan_default_options(void)
{
	return "detect_leaks=0";
}

int LLVMFuzzerInitialize(int *argc, char ***argv)
{
	g_autofree char *path = g_file_read_link("/proc/self/exe", NULL);
	struct image *program = image_get(OBJECT_FILE, path, NULL);

	messages.fd = -1;
	program->local = true;
	image_load(program);
	assert(program->code);
	space_map(&space, &(struct mapping){ start_of(PROGRAM), start_of(PROGRAM) + CODE_SIZE, 0,
					     program });
	space_map(&space, &(struct mapping){ start_of(GENERATED), start_of(GENERATED) + CODE_SIZE,
					     0, image_get(OBJECT_ANONYMOUS, "//anon", NULL) });
	return 0;
}

int LLVMFuzzerTestOneInput(const u8 *data, size_t size)
{
	const struct arch_abi *const abis[] = { &arch_x86_64, &arch_i386,    &arch_arm64,
						&arch_arm,    &arch_riscv64, &arch_mips };
	const struct arch_abi *abi = abis[size ? data[0] % ARRAY_SIZE(abis) : 0];
	size_t count = size ? min((size - 1) / sizeof(u32), WORDS_MAX) : 0;
	g_autofree u8 *copy = g_malloc(count * abi->word_size);
	u64 registers[ARCH_MAX_REGISTERS] = {};
	const struct stack *stack;

	for (size_t i = 0; i < count; i++) {
		u64 word = word_of(data + 1 + i * sizeof(u32));

		store_bytes(copy + i * abi->word_size, word, abi->word_size);
		if (i < ARCH_MAX_REGISTERS)
			registers[i] = word;
	}
	registers[abi->sp] = start_of(STACK);
	stack = unwind_stopped(space, abi, registers,
			       (struct bytes){ copy, count * abi->word_size }, size % 2);
	assert(stack->depth && stack->depth <= STACK_DEPTH_MAX);
	return 0;
}
