/*
 * Faults three calls deep, and writes the address of its signal's context, then the bytes from
 * there up: the registers and the stack. It stands in for a sample where there are no perf events.
 */
#include <signal.h>
#include <unistd.h>

#define COPY_SIZE 4096

static int *volatile nowhere;

static void write_stack(int number, siginfo_t *info, void *context)
{
	_exit(write(STDOUT_FILENO, &context, sizeof(context)) < 0 ||
	      write(STDOUT_FILENO, context, COPY_SIZE) != COPY_SIZE);
}

static __attribute__((noinline)) int leaf(void)
{
	return *nowhere;
}

static __attribute__((noinline)) int middle(void)
{
	return leaf() + 1;
}

static __attribute__((noinline)) int outer(void)
{
	return middle() + 1;
}

int main(void)
{
	const struct sigaction action = { .sa_sigaction = write_stack, .sa_flags = SA_SIGINFO };
	volatile char room[COPY_SIZE] = "";

	sigaction(SIGSEGV, &action, NULL);
	return outer() + room[0];
}
