// SPDX-License-Identifier: MIT
/* Which image an MMAP, MMAP2 or KSYMBOL record puts where. */
#include <string.h>
#include <sys/mman.h>

#include "host/session/machine.h"
#include "host/symbols/jit_maps.h"

#define KSYMBOL_TYPE_BPF   1
#define KSYMBOL_UNREGISTER 1
#define HUGE_PAGE	   (2 * MIB)

static bool is_anonymous(const char *path)
{
	static const char *const prefixes[] = {
		"//anon", "/dev/zero (deleted)", "/anon_hugepage", "/SYSV", "[anon", "[heap]",
		"[stack",
	};

	for (size_t i = 0; i < ARRAY_SIZE(prefixes); i++)
		if (g_str_has_prefix(path, prefixes[i]))
			return true;
	return !*path || g_str_equal(path, "/dev/zero");
}

/* A program can run from these too, but then it has a build id, or there is no file to find. */
static bool is_memory_file(const char *path)
{
	return g_str_has_prefix(path, "/memfd:") || g_str_has_prefix(path, "/dev/ashmem") ||
	       strstr(path, "/libhugetlbfs.tmp.");
}

/* An import has perf's table of build ids as files. */
static const char *listed_build_id(const struct session *session, const char *path)
{
	g_autofree char *name = g_strconcat("build-id/", path, NULL);
	struct bytes id = session_file(session, name);

	return id.size ? build_id_text(id.at, min(id.size, BUILD_ID_MAX)) : NULL;
}

static void map_in_kernel(struct session *session, struct mapping *mapping, const char *path,
			  const char *build_id, u64 time)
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
		kernel_map_module(kernel, mapping, time);
	}
}

static void make_generated(const struct machine *machine, u32 pid, struct mapping *mapping)
{
	mapping->image = jit_image(pid, machine->is_this_host);
	mapping->offset = mapping->start;
	jit_add_range(mapping->image, mapping->start, mapping->end);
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

void session_find_image(struct session *session, u32 pid, struct mapping *mapping, const char *path,
			const char *build_id)
{
	const struct machine *machine = session->machine;
	bool is_vdso = g_str_equal(path, "[vdso]");
	struct image *vdso = is_vdso ? carried_vdso(machine, mapping) : NULL;

	build_id = build_id ?: listed_build_id(session, path);
	if (is_anonymous(path) || (!build_id && is_memory_file(path)))
		make_generated(machine, pid, mapping);
	else
		mapping->image =
			vdso ?: image_get(is_vdso ? OBJECT_VDSO : OBJECT_FILE, path, build_id);
	mapping->image->local = machine->is_this_host;
	if (machine->is_this_host && !mapping->image->mapped_on)
		mapping->image->mapped_on = session_wall_time(session, session->time);
	/* Old kernels give the vDSO's address as its offset. */
	if (is_vdso)
		mapping->offset = 0;
	mapping->image->text_offset = min(mapping->image->text_offset, mapping->offset);
}

static bool is_of_kind(const struct mapping *mapping, enum object_kind kind)
{
	return mapping && mapping->image->object.kind == kind;
}

/*
 * The file whose code was moved onto the anonymous memory of @copy, usually to get huge pages; or
 * NULL. A program stays mapped, but a library may be closed, of which no record tells. So there the
 * shapes must match, or a JIT in its place would get its names.
 */
static const struct mapping *original_of(const struct space *space, const struct mapping *copy)
{
	const struct mapping *file = space_find_within(space, copy->start, copy->end);
	bool is_whole, is_huge_part;

	if (!is_of_kind(file, OBJECT_FILE) || !is_of_kind(copy, OBJECT_ANONYMOUS))
		return NULL;
	if (!strstr(file->image->object.name, ".so"))
		return file;
	is_whole = copy->start == file->start && copy->end == file->end;
	is_huge_part = (copy->start | copy->end) % HUGE_PAGE == 0 && copy->start >= file->start &&
		       copy->end <= file->end;
	if ((!is_whole && !is_huge_part) || jit_names_range(copy->image, copy->start, copy->end))
		return NULL;
	return file;
}

/* If that happened before the recording, /proc shows the copy between two pieces of the file. */
static void bridge_copy(const struct space *space, struct mapping *piece)
{
	const struct mapping *copy = space_find(space, piece->start - 1);
	const struct mapping *before = copy ? space_find(space, copy->start - 1) : NULL;

	if (is_of_kind(piece, OBJECT_FILE) && is_of_kind(copy, OBJECT_ANONYMOUS) && before &&
	    before->image == piece->image &&
	    mapping_offset(before, piece->start) == piece->offset) {
		piece->start = before->start;
		piece->offset = before->offset;
	}
}

static void map_in_process(struct space **space, struct mapping *mapping)
{
	const struct mapping *original = original_of(*space, mapping);
	struct mapping kept = original ? *original : (struct mapping){ 0 };

	bridge_copy(*space, mapping);
	space_map(space, mapping);
	if (original)
		space_map(space, &kept);
}

/* Both kinds of record start alike. */
static void map(struct session *session, const struct record *record, const char *path,
		const char *build_id, bool is_shared)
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
	if (mode == PERF_RECORD_MISC_KERNEL) {
		map_in_kernel(session, &mapping, path, build_id, record->sample.time);
		return;
	}
	session_find_image(session, body->pid, &mapping, path, build_id);
	/* Where no page may be both written and run, a JIT maps a file of its own twice. */
	if (is_of_kind(&mapping, OBJECT_FILE) && !mapping.image->object.build_id &&
	    (is_shared || g_str_has_suffix(path, DELETED)) &&
	    jit_names_range(jit_image(body->pid, mapping.image->local), mapping.start, mapping.end))
		make_generated(session->machine, body->pid, &mapping);
	map_in_process(process_space(session, body->pid), &mapping);
}

void act_on_mmap(struct session *session, const struct record *record)
{
	map(session, record, ((const struct mmap_body *)record->body.at)->path, NULL, false);
}

void act_on_mmap2(struct session *session, const struct record *record)
{
	const struct mmap2_body *body = (const void *)record->body.at;
	const char *build_id = NULL;

	if (record->misc & PERF_RECORD_MISC_MMAP_BUILD_ID)
		build_id = build_id_text(body->file.build_id,
					 min(body->file.build_id_size, BUILD_ID_MAX));
	map(session, record, body->path, build_id, body->flags & MAP_SHARED);
}

void act_on_ksymbol(struct session *session, const struct record *record)
{
	const struct ksymbol_body *body = (const void *)record->body.at;

	kernel_map_ksymbol(session->machine->kernel, body->address, body->address + body->length,
			   body->type == KSYMBOL_TYPE_BPF,
			   body->flags & KSYMBOL_UNREGISTER ? NULL : body->name);
}
