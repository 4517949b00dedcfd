// SPDX-License-Identifier: MIT
#include "host/sched/wait_kind.h"

#include <fnmatch.h>

const char *const time_kind_names[NR_TIME_KINDS] = {
	[TIME_RUNNING] = "running",
	[TIME_INTERRUPTS] = "interrupts",
	[TIME_RUNNABLE] = "runnable",
	[TIME_LOCK] = "lock",
	[TIME_IO] = "I/O",
	[TIME_FAULT] = "page fault",
	[TIME_SLEEP] = "sleep",
	[TIME_SHORT] = "short waits",
	[TIME_WAIT] = "wait",
	[TIME_UNKNOWN] = "unknown",
	[TIME_LOST] = "lost",
	[TIME_TIMER] = "late timer",
};

/* Globs for the functions of Linux 4.4 to 6.12. */
/* clang-format off */
static const char *const faults[] = {
	"handle_mm_fault", "*do_page_fault", "*exc_page_fault", "filemap_fault", "do_swap_page", NULL
};
static const char *const locks[] = {
	"*futex*", "*mutex_lock*", "*rt_mutex_*", "*rwsem_*", "down_read*", "down_write*", "__down*",
	"*rtlock*", "rt_spin_lock", "*rwbase_*", "*lock_inode_wait", "fcntl_setlk*", "*sys_flock",
	"*semtimedop", NULL
};
static const char *const io[] = {
	"io_schedule*", "*wait_for_completion_io*", "jbd2_*", "*fsync*", "*sys_sync*",
	"balance_dirty_pages*", "blk_*", "submit_bio*", "vfs_read*", "vfs_write*", "*sys_read",
	"*sys_write", "do_iter_*", "*pipe_read", "*pipe_write", "*splice*", "*recvmsg", "*sendmsg",
	"*_accept", "*_connect", "*getevents", "io_cqring_wait", "*dqbuf*", "spi_sync*",
	"*i2c_transfer", "mmc_wait_*", "mtd_*", "ubi_io_*", "usb_start_wait_urb", NULL
};
/* The C library's, which wait on a futex that is no lock. */
static const char *const conditions[] = {
	"*pthread_cond_*", "*pthread_*join*", "*pthread_barrier_wait", "*sem_*wait*", NULL
};
/* Where a system call returns to on 32-bit Arm, which has no C function around it. */
static const char *const arm_entries[] = {
	"__entry_text_start", "ret_fast_syscall", "__sys_trace*", NULL
};
/* clang-format on */

static bool is_among(const struct frame *frame, const char *const *patterns)
{
	while (*patterns && fnmatch(*patterns, frame->function, 0))
		patterns++;
	return *patterns;
}

static bool has_frame(const struct stack *stack, bool in_kernel, const char *const *patterns)
{
	for (unsigned int i = 0; i < stack->depth; i++)
		if (stack->frames[i]->kernel == in_kernel && is_among(stack->frames[i], patterns))
			return true;
	return false;
}

/* A fault may wait for a lock or for I/O. Else the innermost function that is known decides. */
static enum time_kind classify(const struct stack *stack)
{
	enum time_kind kind = TIME_WAIT;

	if (has_frame(stack, true, faults))
		return TIME_FAULT;
	for (unsigned int i = stack_past_scheduler(stack); i < stack->depth; i++) {
		const struct frame *frame = stack->frames[i];

		if (!frame->kernel || !frame->named)
			continue;
		if (is_among(frame, locks))
			return has_frame(stack, false, conditions) ? TIME_SLEEP : TIME_LOCK;
		if (is_among(frame, io))
			return TIME_IO;
		/* A kernel that cannot unwind gives only the tracepoint. */
		if (i)
			kind = TIME_SLEEP;
	}
	return kind;
}

enum time_kind sleep_kind(const struct stack *stack)
{
	static GHashTable *kinds;
	void *kind;

	if (!stack)
		return TIME_WAIT;
	kinds = kinds ?: g_hash_table_new(NULL, NULL);
	if (!g_hash_table_lookup_extended(kinds, stack, NULL, &kind)) {
		kind = GUINT_TO_POINTER(classify(stack));
		g_hash_table_insert(kinds, (void *)stack, kind);
	}
	return GPOINTER_TO_UINT(kind);
}

enum time_kind wait_kind(const struct sched_interval *interval)
{
	if (interval->state == TASK_PREEMPTED || interval->state == TASK_WOKEN)
		return TIME_RUNNABLE;
	return sleep_kind(interval->wait.stack);
}

unsigned int stack_past_scheduler(const struct stack *stack)
{
	unsigned int first = 0;

	for (unsigned int i = 0; i + 1 < stack->depth && stack->frames[i]->kernel; i++)
		if (!strcmp(stack->frames[i]->function, "__schedule") ||
		    !strcmp(stack->frames[i]->function, "schedule"))
			first = i + 1;
	return first;
}

/* __x64_sys_fsync, __se_sys_fsync, sys_fsync; or ksys_write and do_fsync, after a tail call. */
static const char *call_in(const char *function, bool is_first)
{
	const char *call = strstr(function, "sys_");

	if (call && strcmp(call, "sys_call") != 0 && strchr("_ks", function[0]))
		return call + strlen("sys_");
	return is_first && g_str_has_prefix(function, "do_") ? function + strlen("do_") : NULL;
}

const char *stack_system_call(const struct stack *stack)
{
	bool is_first = false;

	for (unsigned int i = stack->depth; i--;) {
		const struct frame *frame = stack->frames[i];
		bool is_entry = is_among(frame, arm_entries);
		const char *call = call_in(frame->function, is_first);

		if (frame->kernel && call && !is_entry)
			return printable(call, strcspn(call, "."));
		is_first = is_entry;
	}
	return NULL;
}
