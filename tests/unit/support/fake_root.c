// SPDX-License-Identifier: MIT
#include "tests/unit/support/fake_root.h"

#include <ftw.h>
#include <glib.h>
#include <setjmp.h>
#include <stdio.h>
#include <sys/mman.h>
#include <cmocka.h>

/* It is never unmapped, since a reader's threads last as long as the process. */
int fake_root_set_up(void **state)
{
	struct fake_root *root = mmap(NULL, sizeof(*root), PROT_READ | PROT_WRITE,
				      MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

	root->reader.root = root->path = g_dir_make_tmp("mote-root-XXXXXX", NULL);
	*state = root;
	return !root->path;
}

static int remove_one(const char *path, const struct stat *status, int type, struct FTW *walk)
{
	return remove(path);
}

void fake_remove(struct fake_root *root, const char *path)
{
	g_autofree char *whole = g_build_filename(root->path, path, NULL);

	assert_int_equal(nftw(whole, remove_one, 8, FTW_DEPTH | FTW_PHYS), 0);
}

int fake_root_tear_down(void **state)
{
	struct fake_root *root = *state;

	fake_remove(root, "");
	g_free(root->path);
	return 0;
}

void fake_write(struct fake_root *root, const char *path, const char *format, ...)
{
	g_autofree char *whole = g_build_filename(root->path, path, NULL);
	g_autofree char *folder = g_path_get_dirname(whole);
	va_list arguments;
	FILE *file;

	g_mkdir_with_parents(folder, 0700);
	file = fopen(whole, "w");
	assert_non_null(file);
	va_start(arguments, format);
	vfprintf(file, format, arguments);
	va_end(arguments);
	assert_int_equal(fclose(file), 0);
}

void fake_read(struct fake_root *root)
{
	fake_write(root, "proc/uptime", "%u.00 17.93\n", root->seconds += 60);
	assert_int_equal(vitals_read(&root->reader, &root->now), 0);
}

const struct vitals_row *fake_row(struct fake_root *root, u32 table, u32 id, const char *name)
{
	const struct vitals_row *found = NULL;

	for_each_row(row, &root->now, table)
		if (row->id == id && (table == VITALS_PROCESS || !strcmp(row->name, name)))
			found = row;
	return found;
}

s64 fake_value(struct fake_root *root, u32 table, u32 id, const char *name, u32 column)
{
	const struct vitals_row *row = fake_row(root, table, id, name);

	if (!vitals_has(row, column))
		fail_msg("%s %u '%s' has no %s", vitals_schemas[table].name, id, name,
			 vitals_schemas[table].columns[column].name);
	return row->values[column];
}
