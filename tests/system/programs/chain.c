// SPDX-License-Identifier: MIT
/*
 * A known call chain for the unwinder, with frames of several shapes:
 *
 *	main > chain_outer > chain_variable > chain_inlined > chain_leaf
 *
 * usage: chain MS [signal | altstack | clock | deep]
 *
 * With "signal" the leaf runs in a handler, and with "altstack" in one that has its own stack. With
 * "clock" it spends its time in the vDSO, and with "deep" it lies below more stack than a sample
 * copies. A secret is on the stack throughout.
 */
#include <alloca.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#include "tests/system/programs/burn.h"

#define FRAME(declaration) \
	declaration;       \
	__attribute__((noinline)) declaration

static const char *mode = "";
static long burn_ms;
static volatile unsigned int result;
static volatile sig_atomic_t handled;

static int is(const char *name)
{
	return strcmp(mode, name) == 0;
}

FRAME(void chain_leaf(void))
{
	struct timespec now;

	do {
		for (int i = is("clock") ? 0 : 200000; i > 0; i--)
			result = result * 31 + i;
		for (int i = is("clock") ? 1000 : 0; i > 0; i--)
			clock_gettime(CLOCK_MONOTONIC_COARSE, &now);
	} while (burnt_ms() < burn_ms);
}

FRAME(void chain_handler(int number))
{
	chain_leaf(); /* NOLINT(bugprone-signal-handler): it interrupts an empty loop */
	handled = number;
}

static inline __attribute__((always_inline)) void chain_inlined(void)
{
	if (is("signal") || is("altstack")) {
		ualarm(1000, 0);
		while (!handled)
			;
	} else {
		chain_leaf();
	}
	result++;
}

FRAME(void chain_variable(size_t size))
{
	volatile char *room = memset(alloca(size), 1, size);

	chain_inlined();
	result += room[0];
}

FRAME(void chain_outer(void))
{
	/* Made here, so that the program's own file does not hold it. */
	volatile char secret[64];

	for (size_t i = 0; i < sizeof(secret); i++)
		secret[i] = (char)('A' + i % 8 * 3);
	chain_variable(is("deep") ? 20000 : 100);
	result += secret[0];
}

int main(int argc, char **argv)
{
	static char room[65536];

	if (argc < 2)
		return 2;
	burn_ms = strtol(argv[1], NULL, 10);
	mode = argc > 2 ? argv[2] : "";
	if (is("altstack"))
		sigaltstack(&(stack_t){ .ss_sp = room, .ss_size = sizeof(room) }, NULL);
	sigaction(SIGALRM,
		  &(struct sigaction){ .sa_handler = chain_handler, .sa_flags = SA_ONSTACK }, NULL);
	chain_outer();
	return 0;
}
