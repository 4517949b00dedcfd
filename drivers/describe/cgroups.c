// SPDX-License-Identifier: MIT
/* The cgroups and namespaces that samples refer to. What a cache has lost is read again. */
#include <string.h>
#include <sys/stat.h>

#include "core/event/names.h"
#include "drivers/describe/context.h"
#include "drivers/describe/describers.h"
#include "drivers/describe/record_cache.h"
#include "drivers/kernel/file.h"
#include "drivers/kernel/sysfs/cgroup.h"
#include "drivers/source/perf/perf.h"

#define CACHE_BYTES (32 * KIB)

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
static u64 cgroup_storage[CACHE_BYTES / sizeof(u64)], task_storage[CACHE_BYTES / sizeof(u64)];
static struct record_cache cgroups, tasks;

static void init_caches(void)
{
	if (cgroups.words)
		return;
	cgroups = RECORD_CACHE(cgroup_storage, PERF_RECORD_CGROUP, SUBJECT_CGROUP);
	tasks = RECORD_CACHE(task_storage, PERF_RECORD_NAMESPACES, SUBJECT_NAMESPACES);
}

void cgroups_observe(const struct record *record)
{
	const void *body = record->body.at;

	if (record->body.size < sizeof(u64))
		return;
	init_caches();
	if (record->type == PERF_RECORD_CGROUP)
		cache_put(&cgroups, *(const u64 *)body, 1, record->body);
	else if (record->type == PERF_RECORD_NAMESPACES)
		cache_put(&tasks, ((const u32 *)body)[1], 1, record->body);
}

struct cgroup_search {
	struct recorder *recorder;
	u64 id; /* that ends the walk; 0 stands for every cgroup */
};

static int emit_cgroup(void *context, u64 id, const char *path)
{
	const struct cgroup_search *search = context;
	struct cgroup_body body = { .id = id };
	size_t size = strlen(path) + 1;

	if (search->id && id != search->id)
		return 0;
	memcpy(body.path, path, size);
	size = sizeof(id) + ALIGN_UP(size, sizeof(u64));
	cache_put(&cgroups, id, 1, (struct bytes){ (u8 *)&body, size });
	cache_describe(&cgroups, search->recorder, id);
	return search->id != 0;
}

static void describe_cgroup(struct recorder *recorder, u64 id)
{
	if (cache_describe(&cgroups, recorder, id) ||
	    cgroup_each(emit_cgroup, &(struct cgroup_search){ recorder, id }) > 0)
		return;
	/* It is gone. An empty entry saves the walk for its next sample. */
	cache_put(&cgroups, id, 1, (struct bytes){ 0 });
}

static void describe_namespaces(struct recorder *recorder, u32 pid, u32 tid)
{
	struct namespaces_body body = { pid, tid, NR_NAMESPACES };
	bool found = false;

	if (cache_describe(&tasks, recorder, tid))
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
	cache_put(&tasks, tid, 1, (struct bytes){ (u8 *)&body, found ? sizeof(body) : 0 });
	cache_describe(&tasks, recorder, tid);
}

static void begin_segment(struct recorder *recorder)
{
	init_caches();
}

static void synthesize(struct recorder *recorder)
{
	if (sampling.all_cgroups)
		cgroup_each(emit_cgroup, &(struct cgroup_search){ recorder });
}

static bool describe_sample(struct recorder *recorder, const struct record *record)
{
	if (record->sample.cgroup)
		describe_cgroup(recorder, record->sample.cgroup);
	if (sampling.namespaces)
		describe_namespaces(recorder, record->sample.pid, record->sample.tid);
	return sample_has(record, PERF_SAMPLE_CGROUP) || sampling.namespaces;
}

const struct describer cgroup_describer = {
	.synthesize = synthesize,
	.begin_segment = begin_segment,
	.describe_sample = describe_sample,
};
