/*
 * Runs a recorder, and writes what the recorder itself cost, apart from the command it records.
 *
 * usage: measure OUT.json RECORDER [ARGUMENT...]
 *
 * getrusage() mixes a process with its children. So the recorder is held at its exit, while /proc
 * still has its peak memory. Its forks count as part of it, as trace-cmd's readers must, unless
 * they call exec: that is the command, which is let go.
 */
#include <err.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ptrace.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#define OPTIONS (PTRACE_O_TRACEFORK | PTRACE_O_TRACEEXEC | PTRACE_O_TRACEEXIT | PTRACE_O_EXITKILL)

static double seconds(clockid_t clock)
{
	struct timespec now;

	if (clock_gettime(clock, &now))
		err(1, "clock_gettime");
	return (double)now.tv_sec + (double)now.tv_nsec / 1e9;
}

/* Of all its threads, past and present. */
static double cpu_seconds(pid_t pid)
{
	clockid_t clock;

	return clock_getcpuclockid(pid, &clock) ? 0 : seconds(clock);
}

static long peak_rss_kib(pid_t pid)
{
	char line[256];
	long kib = 0;
	FILE *status;

	snprintf(line, sizeof(line), "/proc/%d/status", pid);
	status = fopen(line, "r");
	if (!status)
		err(1, "%s", line);
	while (fgets(line, sizeof(line), status))
		if (!strncmp(line, "VmHWM:", strlen("VmHWM:")))
			kib = strtol(strchr(line, ':') + 1, NULL, 10);
	fclose(status);
	return kib;
}

static pid_t start(char **argv)
{
	pid_t pid = fork();

	if (!pid) {
		raise(SIGSTOP);
		execvp(argv[0], argv);
		err(127, "%s", argv[0]);
	}
	waitpid(pid, NULL, WUNTRACED);
	if (ptrace(PTRACE_SEIZE, pid, NULL, OPTIONS))
		err(1, "ptrace");
	kill(pid, SIGCONT);
	return pid;
}

int main(int argc, char **argv)
{
	double cpu = 0, began = 0, command_began = 0, all_cpu;
	struct rusage all;
	pid_t recorder, pid;
	int status;
	long rss = 0;
	FILE *out;

	if (argc < 3)
		errx(2, "usage: measure OUT.json RECORDER [ARGUMENT...]");
	recorder = start(argv + 2);

	while ((pid = wait4(-1, &status, __WALL, &all)) != recorder || WIFSTOPPED(status)) {
		int event = status >> 16;

		if (pid < 0)
			err(1, "wait4");
		if (!WIFSTOPPED(status))
			continue;
		if (event == PTRACE_EVENT_EXEC && pid != recorder) {
			command_began = command_began ?: seconds(CLOCK_MONOTONIC);
			ptrace(PTRACE_DETACH, pid, NULL, NULL);
			continue;
		}
		if (event == PTRACE_EVENT_EXEC)
			began = seconds(CLOCK_MONOTONIC);
		if (event == PTRACE_EVENT_EXIT) {
			cpu += cpu_seconds(pid);
			rss += peak_rss_kib(pid);
		}
		ptrace(PTRACE_CONT, pid, NULL, event ? 0 : WSTOPSIG(status));
	}

	all_cpu = (double)(all.ru_utime.tv_sec + all.ru_stime.tv_sec) +
		  (double)(all.ru_utime.tv_usec + all.ru_stime.tv_usec) / 1e6;
	out = fopen(argv[1], "w");
	if (!out)
		err(1, "%s", argv[1]);
	fprintf(out, "{\"cpu\": %f, \"rss\": %ld, \"start\": %f, \"command_cpu\": %f}\n", cpu, rss,
		command_began ? command_began - began : 0, all_cpu - cpu);
	fclose(out);
	return WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
}
