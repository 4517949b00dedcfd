// SPDX-License-Identifier: MIT
/* Threads, processes and CPUs, and the descriptors that tell Perfetto of them. */
#include "host/export/perfetto/perfetto_writer.h"

void owner_clear(struct owner *owner)
{
	for (int kind = 0; kind < NR_TRACK_KINDS; kind++)
		g_clear_pointer(&owner->slices[kind], slices_free);
	g_clear_pointer(&owner->kept_rows, g_array_unref);
	g_clear_pointer(&owner->counters, g_hash_table_unref);
}

static void free_owner(void *owner)
{
	owner_clear(owner);
	g_free(owner);
}

GHashTable *owner_table_new(void)
{
	return g_hash_table_new_full(NULL, NULL, NULL, free_owner);
}

static struct owner *find_owner(GHashTable *table, u32 id)
{
	struct owner *owner = g_hash_table_lookup(table, GUINT_TO_POINTER(id));

	if (!owner) {
		owner = g_new0(struct owner, 1);
		owner->id = owner->pid = id;
		g_hash_table_insert(table, GUINT_TO_POINTER(id), owner);
	}
	return owner;
}

/* Spans come when they end, so @time may be earlier than that of the name before. */
static void rename_owner(struct owner *owner, const char *name, u64 time)
{
	owner->name = name;
	owner->named_at = max(owner->named_at, time);
}

static void describe(struct perfetto *perfetto, struct owner *owner, bool is_thread,
		     const char *name)
{
	GByteArray *packet = perfetto->packet;
	size_t track, task;

	owner->uuid = owner->uuid ?: ++perfetto->last_uuid;
	track = packet_open_track(perfetto, owner->named_at, owner->uuid, 0);
	task = pb_begin(packet, is_thread ? DESCRIPTOR_THREAD : DESCRIPTOR_PROCESS);
	pb_number(packet, OWNER_PID, (s32)owner->pid);
	if (is_thread)
		pb_number(packet, OWNER_TID, (s32)owner->id);
	if (name)
		pb_string(packet, is_thread ? OWNER_THREAD_NAME : OWNER_PROCESS_NAME, name);
	pb_end(packet, task);
	packet_close(perfetto, track, NULL);
}

/* Perfetto keeps the first name that it gets for a process, so it gets only the last. */
static void name_process(void *pid, void *value, void *perfetto)
{
	struct owner *process = value;

	describe(perfetto, process, false, process->name);
}

struct owner *owner_of_process(struct perfetto *perfetto, u32 pid, const char *name, u64 time)
{
	struct owner *process = find_owner(perfetto->processes, pid);

	name = name ?: process->name ?: session_task(perfetto->session, UNKNOWN_ID, pid)->comm;
	if (name != process->name)
		rename_owner(process, name, time);
	if (!process->uuid)
		describe(perfetto, process, false, NULL);
	return process;
}

struct owner *owner_of_thread(struct perfetto *perfetto, const struct task *task, u64 time)
{
	struct owner *thread = find_owner(perfetto->threads, task->tid);

	if (task->comm == thread->name)
		return thread;
	/* Perfetto cannot move a thread to another process. */
	if (!thread->uuid && task->pid != UNKNOWN_ID)
		thread->pid = task->pid;
	owner_of_process(perfetto, thread->pid, thread->pid == thread->id ? task->comm : NULL,
			 time);
	rename_owner(thread, task->comm, time);
	describe(perfetto, thread, true, task->comm);
	for (int kind = 0; kind < NR_TRACK_KINDS; kind++)
		if (thread->slices[kind])
			slices_describe(perfetto, thread, kind);
	return thread;
}

struct owner *owner_of_cpu(struct perfetto *perfetto, u32 cpu)
{
	return find_owner(perfetto->cpus, cpu);
}

struct owner *owner_of_group(struct perfetto *perfetto, const struct track_group *group, u64 time)
{
	g_autofree char *name = NULL;
	struct owner *cpu;
	size_t track;

	if (group->kind == GROUP_RECORDING)
		return &perfetto->whole;
	if (group->kind == GROUP_TASK)
		return owner_of_thread(perfetto,
				       &(struct task){ group->pid, group->id, group->name }, time);
	cpu = owner_of_cpu(perfetto, group->id);
	if (cpu->uuid)
		return cpu;
	cpu->uuid = ++perfetto->last_uuid;
	name = g_strdup_printf("CPU %u", cpu->id);
	track = packet_open_track(perfetto, time, cpu->uuid, 0);
	pb_string(perfetto->packet, DESCRIPTOR_NAME, name);
	packet_close(perfetto, track, NULL);
	return cpu;
}

static void flush_owner(void *id, void *value, void *perfetto)
{
	struct owner *owner = value;

	switches_flush(perfetto, owner);
	for (int kind = 0; kind < NR_TRACK_KINDS; kind++)
		if (owner->slices[kind])
			slices_flush(perfetto, owner->slices[kind]);
}

void owners_flush(struct perfetto *perfetto)
{
	g_hash_table_foreach(perfetto->threads, flush_owner, perfetto);
	g_hash_table_foreach(perfetto->processes, name_process, perfetto);
	g_hash_table_foreach(perfetto->cpus, flush_owner, perfetto);
	flush_owner(NULL, &perfetto->whole, perfetto);
}

void owners_end_thread(struct perfetto *perfetto, u32 tid, u64 time)
{
	void *key = GUINT_TO_POINTER(tid);
	struct owner *thread = g_hash_table_lookup(perfetto->threads, key);
	struct owner *process = g_hash_table_lookup(perfetto->processes, key);
	const struct owner *ended = thread ?: process;

	if (process)
		name_process(key, process, perfetto);
	if (thread)
		flush_owner(NULL, thread, perfetto);
	if (ended && tid)
		switches_put_free(perfetto, ended, max(time, ended->named_at + 1));
	g_hash_table_remove(perfetto->threads, key);
	g_hash_table_remove(perfetto->processes, key);
}

void owners_end_all_threads(struct perfetto *perfetto, u64 time)
{
	g_autoptr(GList) tids = g_list_concat(g_hash_table_get_keys(perfetto->threads),
					      g_hash_table_get_keys(perfetto->processes));

	for (const GList *tid = tids; tid; tid = tid->next)
		owners_end_thread(perfetto, GPOINTER_TO_UINT(tid->data), time);
}
