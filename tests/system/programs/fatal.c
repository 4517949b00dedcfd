// SPDX-License-Identifier: MIT
/*
 * Dies in one of many ways, below main(), outer() and middle(), with a secret on its stack.
 *
 * usage: fatal HOW [stale]	with "stale", earlier calls have left return addresses behind
 */
#include <assert.h>
#include <pthread.h>
#include <signal.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <unistd.h>

#define FRAME static __attribute__((noinline, used))
/* After a call, so that it is not a jump. */
#define STAY() __asm__ volatile("" ::: "memory")

static int *volatile bad_pointer = (int *)0x120;
static void (*volatile no_function)(void);
static volatile int always = 1;
static const char *how;

static int is(const char *word)
{
	return !strcmp(how, word);
}

FRAME void litter(int depth)
{
	if (depth)
		litter(depth - 1);
	STAY();
}

FRAME void poke(uintptr_t secret)
{
	*bad_pointer = (int)secret;
	__asm__ volatile("" : : "r"(secret));
}

FRAME void other_caller(void)
{
	poke(0);
	STAY();
}

FRAME void give_up(void)
{
	if (always)
		abort();
}

FRAME void give_up_too(void)
{
	if (always)
		abort();
}

FRAME void recurse(void)
{
	volatile char room[100];

	room[0] = 0;
	if (always)
		recurse();
	room[1] = room[0];
}

FRAME void on_fault(int signal)
{
	if (always)
		abort();
}

static void handle_on_own_stack(void)
{
	static char room[65536];

	sigaltstack(&(stack_t){ .ss_sp = room, .ss_size = sizeof(room) }, NULL);
	sigaction(
		SIGSEGV,
		&(struct sigaction){ .sa_handler = on_fault, .sa_flags = SA_ONSTACK | SA_SIGINFO },
		NULL);
}

FRAME void many_mappings(void)
{
	for (int i = 0; i < 3000; i++)
		(void)mmap(NULL, 4096, i % 2 ? PROT_READ : PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS,
			   -1, 0);
}

FRAME void middle(void)
{
	volatile char secret[64], unused[400];
	uintptr_t word;

	for (size_t i = 0; i < sizeof(secret); i++)
		secret[i] = (char)('A' + i % 8 * 3);
	memcpy(&word, (const char *)secret, sizeof(word));
	unused[0] = 0;
	if (is("abort"))
		give_up();
	if (is("abort2"))
		give_up_too();
	if (is("overflow") || is("overflow-caught"))
		recurse();
	if (is("call"))
		no_function();
	if (is("other"))
		other_caller();
	if (is("wait"))
		pause();
	poke(word + unused[0]);
	STAY();
}

FRAME void *outer(void *stale)
{
	if (stale)
		litter(100);
	middle();
	STAY();
	return NULL;
}

FRAME void *worker(void *stale)
{
	prctl(PR_SET_NAME, "worker");
	outer(stale);
	STAY();
	return NULL;
}

int main(int argc, char **argv)
{
	pthread_t thread;

	assert(argc > 1);
	how = argv[1];
	if (is("handler"))
		signal(SIGSEGV, on_fault);
	if (is("altstack") || is("overflow-caught"))
		handle_on_own_stack();
	if (is("mappings"))
		many_mappings();
	if (is("thread") && !pthread_create(&thread, NULL, worker, argv[2]))
		pthread_join(thread, NULL);
	outer(argv[2]);
	STAY();
	return 0;
}
