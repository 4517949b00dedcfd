// SPDX-License-Identifier: MIT
#include "drivers/describe/mark_writers.h"

#include "core/block/crc32c.h"
#include "drivers/describe/synthetic.h"
#include "drivers/kernel/proc/proc.h"

#define NR_WRITERS 251
/* No record tells when such a thread changes its name. */
#define RECHECK_TIME NSEC_PER_SEC

/* They stay out of the task table, which also says who belongs to the target. */
static struct mark_writer {
	u32 pid, tid;
	char comm[COMM_SIZE];
	u64 check_at;
} writers[NR_WRITERS];

static struct mark_writer *writer_of(u32 pid, u32 tid)
{
	struct mark_writer *writer = &writers[tid % NR_WRITERS];

	if (writer->pid != pid || writer->tid != tid)
		*writer = (struct mark_writer){ pid, tid };
	return writer;
}

void mark_writer_suggest(u32 pid, u32 tid, const char comm[COMM_SIZE])
{
	memcpy(writer_of(pid, tid)->comm, comm, COMM_SIZE - 1);
}

static const char *look_up(u32 pid, u32 tid, u64 now)
{
	struct mark_writer *writer = writer_of(pid, tid);
	struct proc_stat stat;

	if (now >= writer->check_at) {
		writer->check_at = now + RECHECK_TIME;
		if (proc_read_stat(pid, tid, &stat))
			memcpy(writer->comm, stat.comm, COMM_SIZE);
	}
	return writer->comm;
}

static void describe_writer(struct recorder *recorder, u32 pid, u32 tid)
{
	struct loop *loop = recorder->loop;
	const char *comm = tasks_name(loop->tasks, pid, tid) ?: look_up(pid, tid, loop->monotonic);

	if (*comm &&
	    described_add(&recorder->described, SUBJECT_WRITER, tid + crc32c(comm, strlen(comm))))
		synthesize_comm(recorder, NULL, pid, tid, comm);
}

const struct describer mark_writer_describer = {
	.describe_writer = describe_writer,
};
