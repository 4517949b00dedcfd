// SPDX-License-Identifier: MIT
/* Symbol tables in text: the input is both a kallsyms and a JIT's perf-PID.map. */
#include <assert.h>
#include <unistd.h>

#include "host/symbols/function_table.h"
#include "host/symbols/mapfile.h"
#include "host/symbols/space.h"
#include "os/stderr.h"

static void check_and_free(GArray *symbols)
{
	for (guint i = 0; i < symbols->len; i++) {
		u64 address = g_array_index(symbols, struct symbol, i).start;
		const struct symbol *found = symtab_at(symbols, address);

		assert(!found || (found->start <= address && address < found->end));
		assert(!found || !strpbrk(function_name(found->name), "\033\r\n"));
	}
	g_array_unref(symbols);
}

static void check_module(void *name, void *symbols, void *unused)
{
	check_and_free(symbols);
}

static void check_jit(struct space *functions)
{
	const struct mapping *last;

	for (u64 end = UINT64_MAX; end && (last = space_find_within(functions, 0, end));
	     end = last->start)
		assert(last->start < last->end && last->end <= end &&
		       !strpbrk(function_name(last->function), "\033\r\n"));
	space_release(functions);
}

int LLVMFuzzerTestOneInput(const u8 *data, size_t size)
{
	g_autofree char *path = NULL;
	int fd = g_file_open_tmp(NULL, &path, NULL);
	struct kallsyms kallsyms;

	messages.fd = -1;
	assert(write(fd, data, size) == (ssize_t)size);
	if (size)
		check_jit(mapfile_read_jit(path));
	mapfile_read_kallsyms(&kallsyms, path);
	g_hash_table_foreach(kallsyms.modules, check_module, NULL);
	check_and_free(kallsyms.kernel);
	g_hash_table_unref(kallsyms.modules);
	close(fd);
	unlink(path);
	return 0;
}
