// SPDX-License-Identifier: MIT
#include "host/input/piece_files.h"

#include <stdio.h>
#include <string.h>

#include "core/block/armor.h"
#include "host/input/pieces.h"
#include "host/symbols/intern.h"

/* A console's log may have some text ahead of the piece. */
#define PEEK_SIZE (16 * KIB)
/* A head takes two lines of armor. */
#define HEAD_SIZE_MAX (2 * ARMOR_LINE_MAX)

struct peek {
	u64 series;
	bool has_block, is_piece;
	bool is_stub; /* it may be a piece that was empty, or cut within its head */
};

static void take_first(void *context, const struct found *found)
{
	struct peek *peek = context;
	struct piece_head head;

	if (!peek->has_block && piece_head_read(found, &head)) {
		peek->is_piece = true;
		memcpy(&peek->series, head.from.series, sizeof(peek->series));
	}
	peek->has_block = true;
}

/* A pipe cannot be read twice. Whoever opens the file next reports any error. */
static struct peek peek_at(const char *path)
{
	bool is_file = strcmp(path, "-") != 0 && g_file_test(path, G_FILE_TEST_IS_REGULAR);
	FILE *file = is_file ? fopen(path, "re") : NULL;
	struct scan_summary summary;
	struct scanner *scanner;
	struct peek peek = {};
	u8 bytes[PEEK_SIZE];
	size_t size;

	if (!file)
		return peek;
	size = fread(bytes, 1, sizeof(bytes), file);
	fclose(file);
	scanner = scanner_new(take_first, &peek);
	scanner_feed(scanner, bytes, size);
	scanner_finish(scanner, &summary);
	peek.is_stub = !peek.has_block && size < HEAD_SIZE_MAX &&
		       (!size || bytes[0] == (u8)BLOCK_SYNC || bytes[0] == ARMOR_MARK[0]);
	return peek;
}

GPtrArray *group_piece_files(int argc, char **argv)
{
	g_autofree struct peek *peeks = g_new0(struct peek, argc);
	g_autoptr(GHashTable) by_series = number_table_new(NULL);
	GPtrArray *groups = g_ptr_array_new();

	for (int i = 0; i < argc && argc > 1; i++) {
		peeks[i] = peek_at(argv[i]);
		if (peeks[i].is_stub && i && peeks[i - 1].is_piece)
			peeks[i] = peeks[i - 1];
	}
	for (int i = argc - 1; i > 0; i--)
		if (peeks[i - 1].is_stub && peeks[i].is_piece)
			peeks[i - 1] = peeks[i];
	for (int i = 0; i < argc; i++) {
		GPtrArray *group = peeks[i].is_piece ?
					   g_hash_table_lookup(by_series, &peeks[i].series) :
					   NULL;

		if (!group) {
			group = g_ptr_array_new();
			g_ptr_array_add(groups, group);
		}
		if (peeks[i].is_piece)
			g_hash_table_insert(by_series, &peeks[i].series, group);
		g_ptr_array_add(group, argv[i]);
	}
	for (u32 i = 0; i < groups->len; i++) {
		g_ptr_array_add(groups->pdata[i], NULL);
		groups->pdata[i] = g_ptr_array_free(groups->pdata[i], false);
	}
	g_ptr_array_set_free_func(groups, g_free);
	return groups;
}
