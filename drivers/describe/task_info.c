// SPDX-License-Identifier: MIT
/*
 * Names and mappings of tasks: at the start for all that exist, and again in each segment ahead of
 * a task's first sample there. They come from the task table, or from /proc where that forgot.
 */
#include "drivers/describe/describers.h"
#include "drivers/describe/file_ids.h"
#include "drivers/describe/synthetic.h"
#include "drivers/describe/task_scan.h"
#include "drivers/kernel/proc/proc.h"
#include "drivers/plan.h"

struct mapper {
	struct recorder *recorder;
	u32 pid, tid;
};

static void repeat_mapping(void *context, const struct map *map, const struct mapped_file *file)
{
	const struct mapper *mapper = context;
	struct mmap2_body body = {
		.pid = mapper->pid,
		.tid = mapper->tid,
		.start = map->start,
		.length = map->length,
		.offset = map->offset,
		.file = file->id,
		.prot = map->prot,
		.flags = map->flags,
	};
	u16 misc = PERF_RECORD_MISC_USER;

	if (file->has_build_id || file_id_find(&body, file->path))
		misc |= PERF_RECORD_MISC_MMAP_BUILD_ID;
	synthesize_mmap2(mapper->recorder, NULL, misc, &body, file->path);
}

static bool describe_name(struct recorder *recorder, u32 pid, u32 tid)
{
	struct tasks *tasks = recorder->loop->tasks;
	struct task *task = task_get(tasks, pid, tid);
	struct proc_stat stat;

	if (!described_add(&recorder->described, SUBJECT_TASK_NAME, tid))
		return task->comm[0] || !described_has(&recorder->described, SUBJECT_NO_NAME, tid);
	if ((!task->comm[0] || task->doubtful) && proc_read_stat(pid, tid, &stat))
		synthesize_comm(recorder, tasks, pid, tid, stat.comm);
	else if (task->comm[0])
		synthesize_comm(recorder, NULL, pid, tid, task->comm);
	described_set(&recorder->described, SUBJECT_NO_NAME, tid, !task->comm[0]);
	return task->comm[0];
}

/* Only once in a segment: processes that do not fit together would evict each other without end. */
static bool refill_table(const struct mapper *mapper)
{
	struct tasks *tasks = mapper->recorder->loop->tasks;

	return described_add(&mapper->recorder->described, SUBJECT_REFILL, mapper->pid) &&
	       scan_mappings(tasks, NULL, mapper->pid, mapper->tid) &&
	       task_get(tasks, mapper->pid, mapper->pid)->has_maps;
}

/* With @for_table, for scrubbing, the table must have them too, even if the segment does. */
static bool describe_mappings(struct mapper *mapper, bool for_table)
{
	struct recorder *recorder = mapper->recorder;
	struct described *described = &recorder->described;
	struct tasks *tasks = recorder->loop->tasks;
	u32 pid = mapper->pid;
	struct task *process = task_get(tasks, pid, pid);

	if (described_has(described, SUBJECT_MAPPINGS, pid))
		return process->has_maps || !for_table || refill_table(mapper);
	if (described_has(described, SUBJECT_NO_MAPPINGS, pid))
		return false;
	if ((!process->has_maps || process->doubtful) &&
	    scan_mappings(tasks, recorder, pid, mapper->tid))
		return !for_table || task_get(tasks, pid, pid)->has_maps;
	described_add(described, process->has_maps ? SUBJECT_MAPPINGS : SUBJECT_NO_MAPPINGS, pid);
	if (process->has_maps)
		maps_each(&tasks->maps, process->maps, repeat_mapping, mapper);
	return process->has_maps;
}

static void describe_mapping_at(struct mapper *mapper, map_list list, u64 address)
{
	const struct maps *maps = &mapper->recorder->loop->tasks->maps;
	const struct map *map = maps_find(maps, list, address);
	const struct mapped_file *file = map ? &maps->files[map->file] : NULL;

	if (map && described_add(&mapper->recorder->described, SUBJECT_MAPPING,
				 (mapper->pid * HASH_FACTOR ^ (u32)map->start) + file->hash))
		repeat_mapping(mapper, map, file);
}

/* A logbook has so few samples of a process that most of its mappings would be a waste. */
static bool describe_used_mappings(struct mapper *mapper, const struct sample *sample)
{
	struct tasks *tasks = mapper->recorder->loop->tasks;
	const struct task *process = task_get(tasks, mapper->pid, mapper->pid);
	struct words chain = chain_user_part(sample->chain);

	if (!process->has_maps && !scan_mappings(tasks, NULL, mapper->pid, mapper->tid))
		return false;
	describe_mapping_at(mapper, process->maps, sample->ip);
	/* A call chain may come with the link register. */
	if (IS_ENABLED(CONFIG_DWARF) && sample->user_regs.nr)
		describe_mapping_at(mapper, process->maps, *sample->user_regs.at);
	for (u32 i = 0; i < chain.nr; i++)
		describe_mapping_at(mapper, process->maps, chain.at[i]);
	return true;
}

static bool has_user_address(const struct record *record)
{
	return (record->misc & PERF_RECORD_MISC_CPUMODE_MASK) == PERF_RECORD_MISC_USER ||
	       record->sample.user_abi || chain_user_part(record->sample.chain).nr;
}

static bool is_scrubbed(const struct sample *sample)
{
	return sample->stack_size || (IS_ENABLED(CONFIG_SCRUB_CHAINS) && sample->chain.nr);
}

static bool describe_sample(struct recorder *recorder, const struct record *record)
{
	const struct sample *sample = &record->sample;
	struct mapper mapper = { recorder, sample->pid, sample->tid };
	bool is_sparse = recorder_is_logbook(recorder) && sample->user_regs.nr <= 1 &&
			 !sample->nr_branches;
	bool in_user = has_user_address(record), is_known;

	/* The idle task has no entry in /proc, and a task at the very end of its exit has no id. */
	if ((s32)sample->pid <= 0 || (s32)sample->tid <= 0)
		return false;
	is_known = describe_name(recorder, sample->pid, sample->tid);
	if (in_user)
		is_known &= is_sparse ? describe_used_mappings(&mapper, sample) :
					describe_mappings(&mapper, is_scrubbed(sample));
	if (!is_known)
		recorder_count_loss(recorder, LOSS_NAMES, 1);
	if (!is_known || sample_has(record, PERF_SAMPLE_STACK_USER))
		return true;
	return in_user ? is_sparse :
			 sample_has(record, PERF_SAMPLE_CALLCHAIN | PERF_SAMPLE_REGS_USER);
}

static void scan(struct recorder *recorder)
{
	if (!plan.no_samples && plan_is_system_wide())
		scan_target(recorder->loop, recorder);
}

static void synthesize(struct recorder *recorder)
{
	if (!plan.no_samples)
		(plan_is_system_wide() ? scan_renamed : scan_target)(recorder->loop, recorder);
}

const struct describer task_describer = {
	.scan = scan,
	.synthesize = synthesize,
	.describe_sample = describe_sample,
};
