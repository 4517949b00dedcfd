// SPDX-License-Identifier: MIT
/* Which image an MMAP, MMAP2 or KSYMBOL record puts where. */
#include <string.h>

#include "host/session/machine.h"

#define KSYMBOL_TYPE_BPF   1
#define KSYMBOL_UNREGISTER 1

static bool is_anonymous(const char *path)
{
	static const char *const prefixes[] = {
		"//anon", "/dev/zero", "/anon_hugepage", "/SYSV", "[anon", "[heap]", "[stack",
	};

	for (size_t i = 0; i < ARRAY_SIZE(prefixes); i++)
		if (g_str_has_prefix(path, prefixes[i]))
			return true;
	return !*path;
}

/* An import has perf's table of build ids as files. */
static const char *listed_build_id(const struct session *session, const char *path)
{
	g_autofree char *name = g_strconcat("build-id/", path, NULL);
	struct bytes id = session_file(session, name);

	return id.size ? build_id_text(id.at, min(id.size, BUILD_ID_MAX)) : NULL;
}

static void map_in_kernel(struct session *session, struct mapping *mapping, const char *path,
			  const char *build_id)
{
	struct kernel *kernel = session->machine->kernel;

	if (g_str_has_prefix(path, KERNEL_PATH)) {
		mapping->image = image_get(OBJECT_KERNEL, KERNEL_PATH,
					   build_id ?: listed_build_id(session, KERNEL_PATH));
		kernel_map_text(kernel, mapping, path + strlen(KERNEL_PATH));
	} else if (*path == '[' || *path == '/') {
		mapping->offset = 0;
		mapping->image = image_get(OBJECT_MODULE, path,
					   build_id ?: listed_build_id(session, path));
		kernel_map_module(kernel, mapping);
	}
}

static struct image *jit_image(const struct machine *machine, u32 pid)
{
	g_autofree char *path = g_strdup_printf("/tmp/perf-%u.map", pid);
	struct image *image = image_get(OBJECT_ANONYMOUS, path, NULL);

	image->local = machine->is_this_host;
	return image;
}

/* The one of the task's word size, if the recording has it. */
static struct image *carried_vdso(const struct machine *machine, const struct mapping *mapping)
{
	for (size_t i = 0; i < ARRAY_SIZE(machine->vdsos); i++) {
		struct image *vdso = machine->vdsos[i];

		if (vdso && (vdso->code->word_size == sizeof(u64)) == (mapping->start > UINT32_MAX))
			return vdso;
	}
	return NULL;
}

static void map_in_process(struct session *session, u32 pid, struct mapping *mapping,
			   const char *path, const char *build_id)
{
	const struct machine *machine = session->machine;
	bool is_vdso = g_str_equal(path, "[vdso]");
	struct image *vdso = is_vdso ? carried_vdso(machine, mapping) : NULL;

	if (is_anonymous(path)) {
		mapping->image = jit_image(machine, pid);
		mapping->offset = mapping->start;
	} else if (vdso) {
		mapping->image = vdso;
	} else {
		mapping->image = image_get(is_vdso ? OBJECT_VDSO : OBJECT_FILE, path,
					   build_id ?: listed_build_id(session, path));
	}
	/* Old kernels give the vDSO's address as its offset. */
	if (is_vdso)
		mapping->offset = 0;
	mapping->image->text_offset = min(mapping->image->text_offset, mapping->offset);
	space_map(process_space(session, pid), mapping);
}

/* Both kinds of record start alike. */
static void map(struct session *session, const struct record *record, const char *path,
		const char *build_id)
{
	const struct mmap_body *body = (const void *)record->body.at;
	unsigned int mode = record->misc & PERF_RECORD_MISC_CPUMODE_MASK;
	struct mapping mapping = {
		.start = body->start,
		.end = body->start + min(body->length, UINT64_MAX - body->start),
		.offset = body->offset,
	};

	if (record->misc & PERF_RECORD_MISC_MMAP_DATA || mode >= PERF_RECORD_MISC_HYPERVISOR)
		return;
	if (mode == PERF_RECORD_MISC_KERNEL)
		map_in_kernel(session, &mapping, path, build_id);
	else
		map_in_process(session, body->pid, &mapping, path, build_id);
}

void act_on_mmap(struct session *session, const struct record *record)
{
	map(session, record, ((const struct mmap_body *)record->body.at)->path, NULL);
}

void act_on_mmap2(struct session *session, const struct record *record)
{
	const struct mmap2_body *body = (const void *)record->body.at;
	const char *build_id = NULL;

	if (record->misc & PERF_RECORD_MISC_MMAP_BUILD_ID)
		build_id = build_id_text(body->file.build_id,
					 min(body->file.build_id_size, BUILD_ID_MAX));
	map(session, record, body->path, build_id);
}

void act_on_ksymbol(struct session *session, const struct record *record)
{
	const struct ksymbol_body *body = (const void *)record->body.at;

	kernel_map_ksymbol(session->machine->kernel, body->address, body->address + body->length,
			   body->type == KSYMBOL_TYPE_BPF,
			   body->flags & KSYMBOL_UNREGISTER ? NULL : body->name);
}
