// SPDX-License-Identifier: MIT
#include "host/symbols/index.h"

#include <fts.h>
#include <string.h>

#include "core/lib/message.h"
#include "host/progress.h"
#include "host/symbols/binary.h"
#include "host/symbols/settings.h"

static GHashTable *by_build_id, *by_name;
static GSList *jit_maps;

/* Most of a build tree, and never what a device runs: not opening them halves the walk. */
static bool is_by_product(const char *name)
{
	static const char *const suffixes[] = { ".c",  ".h",  ".o",   ".a",   ".d",  ".S",   ".cc",
						".lo", ".py", ".cpp", ".hpp", ".rs", ".cmd", NULL };

	return g_strv_contains(suffixes, strrchr(name, '.') ?: "");
}

static void add(GHashTable *table, const char *key, char *path)
{
	g_hash_table_insert(table, (void *)key,
			    g_slist_prepend(g_hash_table_lookup(table, key), path));
}

static void add_file(const FTSENT *entry)
{
	struct binary *binary = is_by_product(entry->fts_name) ? NULL :
								 binary_open(entry->fts_path);
	char *path;

	if (g_pattern_match_simple(JIT_MAP_PATTERN, entry->fts_name))
		jit_maps = g_slist_prepend(jit_maps, g_strdup(entry->fts_path));
	if (!binary)
		return;
	path = g_strdup(entry->fts_path);
	add(by_name, strrchr(path, '/') + 1, path);
	if (binary->build_id)
		add(by_build_id, binary->build_id, path);
	binary_close(binary);
}

/* Backwards, since lists are built from their end: the same tree always gives the same answer. */
static int by_name_reversed(const FTSENT **a, const FTSENT **b)
{
	return strcmp((*b)->fts_name, (*a)->fts_name);
}

static void add_folder(char *folder)
{
	FTS *walk = fts_open((char *[]){ folder, NULL }, FTS_PHYSICAL | FTS_NOCHDIR,
			     by_name_reversed);
	u64 nr_files = 0;

	if (!walk)
		return;
	for (const FTSENT *entry; (entry = fts_read(walk));) {
		if (entry->fts_info == FTS_DNR)
			verbose("cannot search '%s': %s", entry->fts_path,
				strerror(entry->fts_errno));
		if (entry->fts_info == FTS_F) {
			add_file(entry);
			progress_show("searching for symbols", ++nr_files, 0);
		}
	}
	fts_close(walk);
	progress_clear();
}

static void build_index(void)
{
	const GPtrArray *folders = symbol_settings.folders;
	char *sysroot = symbol_settings.sysroot;

	if (by_name)
		return;
	by_build_id = g_hash_table_new(NULL, NULL);
	by_name = g_hash_table_new(g_str_hash, g_str_equal);
	if (sysroot && strcmp(sysroot, "/"))
		add_folder(sysroot);
	for (unsigned int i = folders ? folders->len : 0; i > 0; i--)
		add_folder(folders->pdata[i - 1]);
}

const GSList *index_by_build_id(const char *build_id)
{
	build_index();
	return g_hash_table_lookup(by_build_id, build_id);
}

const GSList *index_jit_maps(void)
{
	build_index();
	return jit_maps;
}

const GSList *index_by_name(const char *name)
{
	build_index();
	return g_hash_table_lookup(by_name, name);
}
