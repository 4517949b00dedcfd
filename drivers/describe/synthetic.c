// SPDX-License-Identifier: MIT
#include "drivers/describe/synthetic.h"

#include <limits.h>

static void synthesize(struct recorder *recorder, struct tasks *tasks, u32 type, u16 misc,
		       struct bytes head, const char *name)
{
	u64 body[(sizeof(struct mmap2_body) + PATH_MAX) / sizeof(u64)];
	size_t length = strnlen(name, PATH_MAX - 1);
	struct record record;

	body[(head.size + length) / sizeof(u64)] = 0;
	memcpy(body, head.at, head.size);
	memcpy((char *)body + head.size, name, length);
	sideband_build(&record, type, misc, recorder ? recorder->loop->time : 0, body,
		       ALIGN_UP(head.size + length + 1, sizeof(u64)));
	if (recorder)
		recorder_add(recorder, &record);
	if (IS_ENABLED(CONFIG_PERF) && tasks)
		tasks_observe(tasks, &record);
}

void synthesize_comm(struct recorder *recorder, struct tasks *tasks, u32 pid, u32 tid,
		     const char comm[COMM_SIZE])
{
	struct comm_body body = { pid, tid };

	synthesize(recorder, tasks, PERF_RECORD_COMM, 0,
		   (struct bytes){ (const u8 *)&body, sizeof(body) }, comm);
}

void synthesize_mmap2(struct recorder *recorder, struct tasks *tasks, u16 misc,
		      const struct mmap2_body *body, const char *path)
{
	synthesize(recorder, tasks, PERF_RECORD_MMAP2, misc,
		   (struct bytes){ (const u8 *)body, sizeof(*body) }, path);
}
