// SPDX-License-Identifier: MIT
#include "drivers/kernel/proc/kallsyms.h"

#include "drivers/kernel/file.h"

struct walk {
	int (*visit)(void *context, const struct kallsym *symbol);
	void *context;
};

/* The kernel prints lower-case digits. With 100,000 lines a pass, scan_number() is too general. */
static const char *skip_address(const char *at, u64 *address)
{
	static const u8 values[32] = {
		['a' % 32] = 10, 11, 12, 13, 14, 15, ['0' % 32] = 0, 1, 2, 3, 4, 5, 6, 7, 8, 9
	};
	u64 sum = 0;

	for (; (u8)*at > ' '; at++)
		sum = sum << 4 | values[(u8)*at % 32];
	*address = sum;
	return at;
}

bool kallsym_parse(const char *line, struct kallsym *symbol)
{
	const char *start = line;

	line = skip_address(line, &symbol->address);
	if (line == start || line[0] != ' ' || !line[1] || !line[2])
		return false;
	symbol->type = line[1];
	symbol->name = line + 3;
	return true;
}

static int visit_line(void *context, const char *line)
{
	const struct walk *walk = context;
	struct kallsym symbol;

	return kallsym_parse(line, &symbol) ? walk->visit(walk->context, &symbol) : 0;
}

int kallsyms_each(int (*visit)(void *context, const struct kallsym *symbol), void *context)
{
	struct walk walk = { visit, context };

	return file_each_line(visit_line, &walk, "/proc/kallsyms");
}
