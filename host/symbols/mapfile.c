// SPDX-License-Identifier: MIT
#include "host/symbols/mapfile.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "core/lib/message.h"
#include "core/lib/scan.h"
#include "host/symbols/binary.h"
#include "host/symbols/frame.h"
#include "host/symbols/intern.h"
#include "host/symbols/function_table.h"
#include "host/symbols/space.h"

/* kallsyms has no sizes. The last function of a table is taken to be no longer than this. */
#define FUNCTION_SIZE_MAX (128 * KIB)
#define BYTE_ORDER_MARK	  "\xef\xbb\xbf"

typedef void line_fn(void *context, const char *line);

static void read_lines(FILE *file, line_fn *take, void *context)
{
	char *line = NULL;
	size_t room = 0;

	while (getline(&line, &room, file) > 0) {
		const char *cursor = g_strchomp(line);

		scan_literal(&cursor, BYTE_ORDER_MARK);
		take(context, cursor);
	}
	free(line);
	fclose(file);
}

static bool scan_hex(const char **cursor, u64 *value)
{
	scan_blanks(cursor);
	scan_literal(cursor, "0x");
	return scan_number(cursor, 16, value);
}

static GArray *table_for(struct kallsyms *kallsyms, const char *module)
{
	GArray *symbols;

	if (!*module)
		return kallsyms->kernel;
	module = printable(module, SIZE_MAX);
	symbols = g_hash_table_lookup(kallsyms->modules, module);
	if (!symbols) {
		symbols = symtab_new();
		g_hash_table_insert(kallsyms->modules, (void *)module, symbols);
	}
	return symbols;
}

/* ADDRESS TYPE NAME [MODULE] */
static void take_kernel_line(void *context, const char *line)
{
	struct kallsyms *kallsyms = context;
	struct symbol symbol = { .open_ended = true };
	size_t length;
	char type, *name;

	if (!scan_hex(&line, &symbol.start) || !symbol.start || scan_word(&line) != 1)
		return;
	type = line[-1];
	length = scan_word(&line);
	if (!length || !strchr("tTwW", type) || *(line - length) == '$')
		return;

	symbol.name = name = keep(line - length, length + 1);
	name[length] = '\0';
	symbol.end = symbol.start + min(FUNCTION_SIZE_MAX, UINT64_MAX - symbol.start);
	symbol.binding = type == 'T' ? BINDING_GLOBAL : type == 't' ? BINDING_LOCAL : BINDING_WEAK;
	if (!strcmp(name, "_text"))
		kallsyms->text = symbol.start;
	if (!strcmp(name, "_stext"))
		kallsyms->stext = symbol.start;

	scan_blanks(&line);
	g_array_append_val(table_for(kallsyms, line), symbol);
}

static void finish_module(void *name, void *symbols, void *unused)
{
	symtab_finish(symbols);
}

int mapfile_read_kallsyms(struct kallsyms *kallsyms, const char *path)
{
	FILE *file = fopen(path, "re");

	if (!file)
		return fail(errno, "cannot read --kallsyms '%s': %m", path);
	*kallsyms = (struct kallsyms){ symtab_new(), g_hash_table_new(NULL, NULL) };
	read_lines(file, take_kernel_line, kallsyms);
	if (!kallsyms->kernel->len)
		return fail(EINVAL,
			    "'%s' has no kernel functions with addresses\n"
			    "copy /proc/kallsyms as root, with kernel.kptr_restrict below 2",
			    path);
	symtab_finish(kallsyms->kernel);
	g_hash_table_foreach(kallsyms->modules, finish_module, NULL);
	return 0;
}

/* START SIZE NAME, where the name may hold spaces. A JIT reuses addresses, so the last line wins.
 */
static void take_jit_line(void *functions, const char *line)
{
	struct mapping function = { .image = image_unknown() };
	u64 size;

	if (!scan_hex(&line, &function.start) || !scan_hex(&line, &size))
		return;
	scan_blanks(&line);
	if (!*line)
		return;
	function.end = function.start + size;
	function.function = keep(line, strlen(line) + 1);
	space_map(functions, &function);
}

struct space *mapfile_read_jit(const char *path)
{
	FILE *file = fdopen(open_regular(path), "r");
	struct space *functions = NULL;

	if (file)
		read_lines(file, take_jit_line, &functions);
	return functions;
}
