// SPDX-License-Identifier: MIT
#include "host/symbols/source_lines.h"

#include <dwarf.h>
#include <unistd.h>

#include "host/symbols/debug_data.h"
#include "host/symbols/function_table.h"
#include "host/symbols/scoped_name.h"
#include "host/symbols/settings.h"

/* Some code of a unit or of a function. */
struct range {
	u64 start, end;
	Dwarf_Die die;
};

/* .debug_aranges would serve, but clang does not write it. */
struct source {
	struct binary *binary;
	GHashTable *names;     /* by the DIE of a function or of an inlined call */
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

static void note_damage(struct binary *binary)
{
	binary_unread(binary, "its DWARF is damaged, or too new for libdw: %s", dwarf_errmsg(-1));
}

struct source *source_new(struct binary *binary)
{
	Dwarf *dwarf = binary_dwarf(binary);
	struct source *source;
	Dwarf_CU *unit = NULL;
	GElf_Shdr header;
	Dwarf_Die die;
	int status;

	if (binary->is_unrelocated)
		binary_unread(binary, "a module's DWARF is not read, so it has no lines or inlined "
				      "functions");
	if (!dwarf)
		return NULL;
	source = g_new(struct source, 1);
	source->binary = binary;
	source->names = g_hash_table_new(NULL, NULL);
	source->units = g_array_new(false, false, sizeof(struct range));
	source->functions = g_hash_table_new(NULL, NULL);
	while (!(status = dwarf_get_units(dwarf, unit, &unit, NULL, NULL, &die, NULL)))
		add_ranges(&die, source->units);
	if (status < 0 && (binary_section(binary, ".debug_info", &header) ||
			   binary_section(binary, ".zdebug_info", &header)))
		note_damage(binary);
	g_array_sort(source->units, by_start);
	return source;
}

/*
 * With -gsplit-dwarf, only the lines are in the file. libdw takes the rest from where the compiler
 * wrote it, if that has the unit's id, but it would also open a device or a FIFO there.
 */
static bool find_contents(struct binary *binary, Dwarf_Die *unit, Dwarf_Die *contents)
{
	Dwarf_Attribute attribute;
	const char *folder,
		*name = dwarf_formstring(dwarf_attr(unit, DW_AT_dwo_name, &attribute) ?:
						 dwarf_attr(unit, DW_AT_GNU_dwo_name, &attribute));
	g_autofree char *path = NULL;
	int fd;

	*contents = *unit;
	if (!name)
		return !binary->has_only_lines;
	folder = dwarf_formstring(dwarf_attr(unit, DW_AT_comp_dir, &attribute));
	path = g_build_filename(*name == '/' || !folder ? "" : folder, name, NULL);
	fd = open_regular(path);
	if (fd >= 0 && !close(fd) &&
	    !dwarf_cu_info(unit->cu, NULL, NULL, NULL, contents, NULL, NULL, NULL) &&
	    contents->addr)
		return true;
	return binary_unread(binary,
			     "its inlined functions are in '%s', which is %s: "
			     "put it back, or build without -gsplit-dwarf",
			     path, fd < 0 ? "missing" : "of another build");
}

static const GArray *functions_of(struct source *source, Dwarf_Die *unit)
{
	GArray *functions = g_hash_table_lookup(source->functions, unit->addr);
	Dwarf_Die contents;
	Dwarf_Lines *lines;
	size_t nr_lines;

	if (!functions) {
		functions = g_array_new(false, false, sizeof(struct range));
		if (find_contents(source->binary, unit, &contents) &&
		    dwarf_getfuncs(&contents, add_ranges, functions, 0) < 0)
			note_damage(source->binary);
		if (dwarf_hasattr(unit, DW_AT_stmt_list) &&
		    dwarf_getsrclines(unit, &lines, &nr_lines))
			note_damage(source->binary);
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

static const char *name_of(struct source *source, Dwarf_Die *function)
{
	const char *name = g_hash_table_lookup(source->names, function->addr);

	if (!name) {
		name = scoped_name(function);
		g_hash_table_insert(source->names, function->addr, (void *)name);
	}
	return name;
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
static void descend(struct source *source, struct frame *frame, Dwarf_Die *unit, Dwarf_Die scope,
		    u64 address)
{
	for (int depth = 0; depth < INLINE_DEPTH_MAX && enter_scope(&scope, address);) {
		const char *name = dwarf_tag(&scope) == DW_TAG_inlined_subroutine ?
					   name_of(source, &scope) :
					   NULL;

		if (!name)
			continue;
		set_call_site(frame, unit, &scope);
		frame->inlined_into = frame_intern(frame);
		frame->function = name;
		frame->inlined = true;
		set_line(frame, NULL, 0);
		depth++;
	}
}

const struct frame *source_expand(struct source *source, u64 address, struct frame frame)
{
	struct range *unit = find_range(source->units, address);
	struct range *function;
	Dwarf_Line *line;
	int number;

	if (!unit)
		return frame_intern(&frame);

	function = find_range(functions_of(source, &unit->die), address);
	if (function && !frame.function)
		frame.function = name_of(source, &function->die);
	if (function && !symbol_settings.no_inline)
		descend(source, &frame, &unit->die, function->die, address);

	line = dwarf_getsrc_die(&unit->die, address);
	if (line && !dwarf_lineno(line, &number))
		set_line(&frame, dwarf_linesrc(line, NULL, NULL), number);
	return frame_intern(&frame);
}
