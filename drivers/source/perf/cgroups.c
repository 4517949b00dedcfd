// SPDX-License-Identifier: MIT
/* The cgroups and namespaces that samples refer to. What the keep has lost is read again. */
#include <string.h>
#include <sys/stat.h>

#include "core/event/names.h"
#include "drivers/kernel/file.h"
#include "drivers/kernel/sysfs/cgroup.h"
#include "drivers/source/perf/context.h"
#include "drivers/source/perf/keep.h"
#include "drivers/source/perf/perf.h"
#include "drivers/source/sources.h"

#define KEEP_BYTES (32 * KIB)

/* In the order of a NAMESPACES record. */
#define NAMESPACE_NAMES "net uts ipc pid user mnt cgroup"
#define NR_NAMESPACES	7

struct cgroup_body {
	u64 id;
	char path[PATH_LIMIT];
};

struct namespaces_body {
	u32 pid, tid;
	u64 nr;
	struct {
		u64 device, inode;
	} links[NR_NAMESPACES];
};

/* Apart, so that a stream of new tasks does not push out the cgroups, which are slow to find. */
static u64 cgroup_storage[KEEP_BYTES / sizeof(u64)], task_storage[KEEP_BYTES / sizeof(u64)];
static struct keep cgroups, tasks;

void cgroups_observe(const struct record *record)
{
	const void *body = record->body.at;

	if (record->body.size < sizeof(u64))
		return;
	if (record->type == PERF_RECORD_CGROUP)
		keep_put(&cgroups, record->type, *(const u64 *)body, 1, record->body);
	else if (record->type == PERF_RECORD_NAMESPACES)
		keep_put(&tasks, record->type, ((const u32 *)body)[1], 1, record->body);
}

/* @wanted points at the id that ends the walk; NULL stands for every cgroup. */
static int emit_cgroup(void *wanted, u64 id, const char *path)
{
	struct cgroup_body body = { .id = id };
	size_t size = strlen(path) + 1;

	if (wanted && id != *(u64 *)wanted)
		return 0;
	memcpy(body.path, path, size);
	size = sizeof(id) + ALIGN_UP(size, sizeof(u64));
	keep_put(&cgroups, PERF_RECORD_CGROUP, id, 1, (struct bytes){ (u8 *)&body, size });
	keep_emit(&cgroups, PERF_RECORD_CGROUP, id);
	return wanted != NULL;
}

static void need_cgroup(u64 id)
{
	if (keep_emit(&cgroups, PERF_RECORD_CGROUP, id) || cgroup_each(emit_cgroup, &id) > 0)
		return;
	/* It is gone. An empty entry saves the walk for its next sample. */
	keep_put(&cgroups, PERF_RECORD_CGROUP, id, 1, (struct bytes){ 0 });
}

static void need_namespaces(u32 pid, u32 tid)
{
	struct namespaces_body body = { pid, tid, NR_NAMESPACES };
	bool found = false;

	if (keep_emit(&tasks, PERF_RECORD_NAMESPACES, tid))
		return;
	for (int i = 0; i < NR_NAMESPACES; i++) {
		BUF(path, PATH_LIMIT);
		struct stat link;

		buf_printf(&path, "/proc/%u/ns/", tid);
		words_get(NAMESPACE_NAMES, i, &path);
		if (stat(path.text, &link))
			continue;
		body.links[i].device = link.st_dev;
		body.links[i].inode = link.st_ino;
		found = true;
	}
	keep_put(&tasks, PERF_RECORD_NAMESPACES, tid, 1,
		 (struct bytes){ (u8 *)&body, found ? sizeof(body) : 0 });
	keep_emit(&tasks, PERF_RECORD_NAMESPACES, tid);
}

static int cgroups_open(void)
{
	cgroups = (struct keep)KEEP_IN(cgroup_storage);
	tasks = (struct keep)KEEP_IN(task_storage);
	return 0;
}

static void cgroups_synthesize(void)
{
	if (sampling.all_cgroups)
		cgroup_each(emit_cgroup, NULL);
}

static void cgroups_begin_segment(void)
{
	keep_begin_segment(&cgroups);
	keep_begin_segment(&tasks);
}

static void cgroups_annotate(const struct record *record)
{
	if (record->sample.cgroup)
		need_cgroup(record->sample.cgroup);
	if (sampling.namespaces)
		need_namespaces(record->sample.pid, record->sample.tid);
}

const struct source cgroup_source = {
	.open = cgroups_open,
	.synthesize = cgroups_synthesize,
	.begin_segment = cgroups_begin_segment,
	.annotate = cgroups_annotate,
};
