// SPDX-License-Identifier: MIT
/* The text of /proc, in which any user names tasks and files; and numbers as users write them. */
#include <stdlib.h>
#include <string.h>

#include "core/lib/buf.h"
#include "core/lib/scan.h"
#include "drivers/kernel/proc/kallsyms.h"
#include "drivers/kernel/proc/proc.h"

static void show(const char *name, size_t length)
{
	BUF(text, 64);

	buf_printf(&text, "%-20.*s", (int)length, name);
	for (size_t i = 0; i < text.length; i++)
		if ((u8)text.text[i] < ' ')
			abort();
}

int LLVMFuzzerTestOneInput(const u8 *data, size_t size)
{
	char *line = strndup((const char *)data, size);
	struct proc_module module;
	struct mmap2_body body;
	struct proc_stat stat;
	struct kallsym symbol;
	const char *at = proc_parse_map(line, &body);
	u32 first, last;
	u64 value;

	if (at)
		show(at, strlen(at));
	if (proc_parse_stat(line, &stat))
		show(stat.comm, strlen(stat.comm));
	if (proc_parse_module(line, &module))
		show(module.name, module.length);
	if (kallsym_parse(line, &symbol))
		show(symbol.name, strlen(symbol.name));
	for (at = line; scan_range(&at, &first, &last);)
		if (first > last)
			abort();
	if ((parse_size(line, &value) || parse_time(line, 1, &value)) && value > INT64_MAX)
		abort();
	free(line);
	return 0;
}
