// SPDX-License-Identifier: MIT
#include "drivers/kernel/proc/kallsyms.h"

#include <string.h>

#include "core/lib/scan.h"
#include "drivers/kernel/file.h"

struct walk {
	int (*visit)(void *context, const struct kallsym *symbol);
	void *context;
};

bool kallsym_parse(const char *line, struct kallsym *symbol)
{
	if (!scan_number(&line, 16, &symbol->address) || line[0] != ' ' || !line[1] || !line[2])
		return false;
	symbol->type = line[1];
	symbol->name = line + 3;
	symbol->length = strchrnul(symbol->name, '\t') - symbol->name;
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
