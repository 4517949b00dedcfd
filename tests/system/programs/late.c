/* SPDX-License-Identifier: MIT */
/*
 * A thread named camera makes one frame, which is late for a planted reason. All threads share
 * CPU 0. It prints the frame's START,END on the monotonic clock, and marks it as a span named CASE.
 *
 * usage: late CASE [SLOW_DEVICE]
 */
#include <fcntl.h>
#include <linux/perf_event.h>
#include <pthread.h>
#include <sched.h>
#include <semaphore.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

#define NOINLINE __attribute__((noinline))
#define MS	 1000000LL
#define PAGE	 4096

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static sem_t ready, go;
static int device, marker, ends[2];
static long long began, work_per_read;
static char page[PAGE];
static const char *frame;

static void check(long result)
{
	if (result < 0) {
		perror("late");
		exit(1);
	}
}

static long long now(clockid_t clock)
{
	struct timespec time;

	clock_gettime(clock, &time);
	return time.tv_sec * 1000 * MS + time.tv_nsec;
}

static NOINLINE void crunch(long long time)
{
	for (time += now(CLOCK_THREAD_CPUTIME_ID); now(CLOCK_THREAD_CPUTIME_ID) < time;)
		for (volatile int i = 0; i < 5000; i++)
			;
}

/* A priority of 0 is the normal class. */
static void become(const char *name, int priority)
{
	prctl(PR_SET_NAME, name);
	check(syscall(SYS_sched_setscheduler, 0, priority ? SCHED_FIFO : SCHED_OTHER, &priority));
}

static void start(void *(*run)(void *))
{
	pthread_t thread;

	pthread_create(&thread, NULL, run, NULL);
	sem_wait(&ready);
}

static void begin_frame(void)
{
	dprintf(marker, "B|%d|%s", getpid(), frame);
	began = now(CLOCK_MONOTONIC);
}

static NOINLINE void take_lock(void)
{
	pthread_mutex_lock(&lock);
	pthread_mutex_unlock(&lock);
	__asm__ volatile("");
}

static void *logger(void *unused)
{
	become("logger", 10);
	pthread_mutex_lock(&lock);
	sem_post(&ready);
	check(write(device, page, PAGE));
	check(fsync(device));
	pthread_mutex_unlock(&lock);
	return NULL;
}

static void lock_held_across_io(void)
{
	become("camera", 30);
	start(logger);
	begin_frame();
	take_lock();
}

static void *low(void *unused)
{
	become("low", 10);
	pthread_mutex_lock(&lock);
	sem_post(&ready);
	pthread_mutex_unlock(&lock);
	return NULL;
}

static void *hog(void *unused)
{
	become("hog", 20);
	sem_post(&ready);
	sem_wait(&go);
	crunch(100 * MS);
	return NULL;
}

static void inversion(void)
{
	become("camera", 30);
	start(hog);
	start(low);
	begin_frame();
	sem_post(&go);
	take_lock();
}

static void real_time_hog(void)
{
	become("camera", 10);
	start(hog);
	begin_frame();
	sem_post(&go);
}

/* Timers that fire as fast as the kernel allows while this thread runs, and record nothing. */
static void interrupt_storm(void)
{
	struct perf_event_attr timer = { PERF_TYPE_SOFTWARE,	  sizeof(timer),
					 PERF_COUNT_SW_CPU_CLOCK, .sample_period = 10000,
					 .exclude_user = 1,	  .exclude_kernel = 1 };

	become("camera", 30);
	for (int i = 0; i < 20; i++)
		check(syscall(SYS_perf_event_open, &timer, 0, -1, -1, 0));
	begin_frame();
	crunch(30 * MS);
}

static void *reader(void *unused)
{
	char bytes[PAGE];

	become("reader", 10);
	sem_post(&ready);
	while (read(ends[0], bytes, PAGE) > 0)
		crunch(work_per_read);
	return NULL;
}

static void fill_pipe(int pages, long long work)
{
	work_per_read = work;
	check(pipe(ends));
	check(fcntl(ends[1], F_SETPIPE_SZ, PAGE));
	become("camera", 30);
	start(reader);
	begin_frame();
	while (pages--)
		check(write(ends[1], page, PAGE));
}

static void slow_reader(void)
{
	fill_pipe(22, 5 * MS);
}

static void brisk_reader(void)
{
	fill_pipe(502, MS / 5);
}

static NOINLINE void major_faults(void)
{
	const volatile char *pages = mmap(NULL, 3 * 65536, PROT_READ, MAP_SHARED, device, 0);

	check(madvise((void *)pages, 3 * 65536, MADV_RANDOM));
	begin_frame();
	for (int i = 0; i < 3; i++)
		page[0] = pages[i * 65536];
}

static NOINLINE void nap(long time)
{
	nanosleep(&(struct timespec){ 0, time }, NULL);
	__asm__ volatile("");
}

/* Running, long sleeps and short ones. */
static void mixture(void)
{
	begin_frame();
	for (int round = 0; round < 10; round++) {
		crunch(20 * MS);
		nap(30 * MS);
		for (int i = 0; i < 50; i++)
			nap(MS / 5);
	}
}

/* It outranks the threads of timerlat. */
static void rival(void)
{
	become("rival", 99);
	begin_frame();
	crunch(100 * MS);
}

static void deadlock(void)
{
	pthread_mutex_lock(&lock);
	take_lock();
}

static const struct {
	const char *name;
	void (*run)(void);
} cases[] = {
	{ "lock", lock_held_across_io }, { "inversion", inversion },
	{ "hog", real_time_hog },	 { "storm", interrupt_storm },
	{ "pipe", slow_reader },	 { "brisk", brisk_reader },
	{ "faults", major_faults },	 { "mixture", mixture },
	{ "deadlock", deadlock },	 { "rival", rival },
};

int main(int argc, char **argv)
{
	cpu_set_t first = { { 1 } };

	check(sched_setaffinity(0, sizeof(first), &first));
	check(device = open(argc > 2 ? argv[2] : "/dev/null", O_RDWR));
	marker = open("/sys/kernel/tracing/trace_marker", O_WRONLY);
	sem_init(&ready, 0, 0);
	sem_init(&go, 0, 0);
	become("camera", 0);
	for (size_t i = 0; argc > 1 && i < sizeof(cases) / sizeof(*cases); i++) {
		if (strcmp(argv[1], cases[i].name) != 0)
			continue;
		frame = argv[1];
		cases[i].run();
		printf("%.6f,%.6f\n", (double)began / 1e9, (double)now(CLOCK_MONOTONIC) / 1e9);
		dprintf(marker, "E|%d", getpid());
		return 0;
	}
	return 2;
}
