// SPDX-License-Identifier: MIT
#include "drivers/source/system/sideband.h"

#include <string.h>

#include "core/pipe/run.h"
#include "core/record/note.h"
#include "core/task/tasks.h"
#include "drivers/kernel/file.h"

static void emit_named(u32 type, u16 misc, const void *head, size_t size, const char *name,
		       bool observe)
{
	u64 body[(sizeof(struct mmap2_body) + PATH_LIMIT) / sizeof(u64)];
	size_t length = strnlen(name, PATH_LIMIT - 1);
	struct record record;

	body[(size + length) / sizeof(u64)] = 0;
	memcpy(body, head, size);
	memcpy((char *)body + size, name, length);
	sideband_build(&record, type, misc, loop.time, body,
		       ALIGN_UP(size + length + 1, sizeof(u64)));
	emit_record(&record);
	if (observe)
		tasks_observe(&record);
}

void emit_comm(u32 pid, u32 tid, const char comm[COMM_SIZE], bool observe)
{
	struct comm_body body = { pid, tid };

	emit_named(PERF_RECORD_COMM, 0, &body, sizeof(body), comm, observe);
}

void emit_mmap2(u16 misc, const struct mmap2_body *body, const char *path, bool observe)
{
	emit_named(PERF_RECORD_MMAP2, misc, body, sizeof(*body), path, observe);
}
