// SPDX-License-Identifier: MIT
/*
 * Descends through 256 functions in a random order, over and over, so that hardly two samples have
 * the same stack: the worst case of a compiler or an interpreter.
 *
 * usage: branching CPU_SECONDS
 */
#include <stdlib.h>
#include <time.h>

#define DEPTH 40
#define SPINS 2000

typedef void step_fn(int depth);

#define FOUR(each, name) each(name##0) each(name##1) each(name##2) each(name##3)
#define SIXTEEN(each, name) \
	FOUR(each, name##0) FOUR(each, name##1) FOUR(each, name##2) FOUR(each, name##3)
#define SIXTY_FOUR(each, name) \
	SIXTEEN(each, name##0) SIXTEEN(each, name##1) SIXTEEN(each, name##2) SIXTEEN(each, name##3)
#define ALL(each)               \
	SIXTY_FOUR(each, step0) \
	SIXTY_FOUR(each, step1) SIXTY_FOUR(each, step2) SIXTY_FOUR(each, step3)

#define DECLARE(name) static step_fn name;
#define LIST(name)    name,
/* Its own counter keeps a function from being merged with the rest, and from a tail call. */
#define DEFINE(name)                                      \
	static void name(int depth)                       \
	{                                                 \
		static volatile unsigned int count;       \
		if (depth)                                \
			steps[random() % 256](depth - 1); \
		for (int i = depth ? 1 : SPINS; i; i--)   \
			count++;                          \
	}

ALL(DECLARE)
static step_fn *const steps[] = { ALL(LIST) };
ALL(DEFINE)

int main(int argc, char **argv)
{
	if (argc != 2)
		return 2;
	while (clock() < strtol(argv[1], NULL, 10) * CLOCKS_PER_SEC)
		for (int i = 0; i < 1000; i++)
			steps[0](DEPTH);
	return 0;
}
