// SPDX-License-Identifier: MIT
#include "host/symbols/source.h"

#include <dwarf.h>

#include "host/symbols/settings.h"
#include "host/symbols/symtab.h"

/* Some code of a unit or of a function. */
struct range {
	u64 start, end;
	Dwarf_Die die;
};

/* .debug_aranges would serve, but clang does not write it. */
struct source {
	GArray *units;	       /* of struct range */
	GHashTable *functions; /* a unit's DIE to a GArray of struct range */
};

static int add_ranges(Dwarf_Die *die, void *ranges)
{
	Dwarf_Addr base, start, end;

	for (ptrdiff_t at = 0; (at = dwarf_ranges(die, at, &base, &start, &end)) > 0;) {
		struct range range = { start, end, *die };

		/* The linker moves what it discards to address 0. */
		if (start && start < end)
			g_array_append_val(ranges, range);
	}
	return DWARF_CB_OK;
}

static struct range *find_range(const GArray *ranges, u64 address)
{
	struct range *range = last_at_or_below(ranges, address);

	return range && address < range->end ? range : NULL;
}

struct source *source_new(Dwarf *dwarf)
{
	struct source *source = g_new(struct source, 1);
	Dwarf_CU *unit = NULL;
	Dwarf_Die die;

	source->units = g_array_new(false, false, sizeof(struct range));
	source->functions = g_hash_table_new(NULL, NULL);
	while (!dwarf_get_units(dwarf, unit, &unit, NULL, NULL, &die, NULL))
		add_ranges(&die, source->units);
	g_array_sort(source->units, by_start);
	return source;
}

static const GArray *functions_of(struct source *source, Dwarf_Die *unit)
{
	GArray *functions = g_hash_table_lookup(source->functions, unit->addr);

	if (!functions) {
		functions = g_array_new(false, false, sizeof(struct range));
		dwarf_getfuncs(unit, add_ranges, functions, 0);
		g_array_sort(functions, by_start);
		g_hash_table_insert(source->functions, unit->addr, functions);
	}
	return functions;
}

/* Moves @scope to its child that holds @address: a block or an inlined call. */
static bool enter_scope(Dwarf_Die *scope, u64 address)
{
	Dwarf_Die child;

	for (int done = dwarf_child(scope, &child); !done; done = dwarf_siblingof(&child, &child)) {
		int tag = dwarf_tag(&child);

		if ((tag == DW_TAG_inlined_subroutine || tag == DW_TAG_lexical_block) &&
		    dwarf_haspc(&child, address) > 0) {
			*scope = child;
			return true;
		}
	}
	return false;
}

static const char *name_of(Dwarf_Die *function)
{
	Dwarf_Attribute attribute;
	const char *name =
		dwarf_formstring(dwarf_attr_integrate(function, DW_AT_linkage_name, &attribute));

	name = name ?: dwarf_diename(function);
	return name ? function_name(name) : NULL;
}

static void set_line(struct frame *frame, const char *file, u64 line)
{
	frame->source = file ? printable(file, SIZE_MAX) : NULL;
	frame->line = line;
}

static void set_call_site(struct frame *caller, Dwarf_Die *unit, Dwarf_Die *call)
{
	Dwarf_Attribute attribute;
	Dwarf_Word file, line;
	Dwarf_Files *files;

	if (!dwarf_formudata(dwarf_attr(call, DW_AT_call_file, &attribute), &file) &&
	    !dwarf_formudata(dwarf_attr(call, DW_AT_call_line, &attribute), &line) &&
	    !dwarf_getsrcfiles(unit, &files, NULL))
		set_line(caller, dwarf_filesrc(files, file, NULL, NULL), line);
}

/* Leaves @frame as the innermost function, not yet interned. */
static void descend(struct frame *frame, Dwarf_Die *unit, Dwarf_Die scope, u64 address)
{
	for (int depth = 0; depth < INLINE_DEPTH_MAX && enter_scope(&scope, address);) {
		if (dwarf_tag(&scope) != DW_TAG_inlined_subroutine)
			continue;
		set_call_site(frame, unit, &scope);
		frame->inlined_into = frame_intern(frame);
		frame->function = name_of(&scope);
		frame->inlined = true;
		set_line(frame, NULL, 0);
		depth++;
	}
}

const struct frame *source_expand(struct source *source, u64 address, struct frame frame)
{
	struct range *unit = find_range(source->units, address);
	const struct range *function;
	Dwarf_Line *line;
	int number;

	if (!unit)
		return frame_intern(&frame);

	function = find_range(functions_of(source, &unit->die), address);
	if (function && !symbol_settings.no_inline)
		descend(&frame, &unit->die, function->die, address);

	line = dwarf_getsrc_die(&unit->die, address);
	if (line && !dwarf_lineno(line, &number))
		set_line(&frame, dwarf_linesrc(line, NULL, NULL), number);
	return frame_intern(&frame);
}
