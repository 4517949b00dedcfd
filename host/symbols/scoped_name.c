// SPDX-License-Identifier: MIT
#include "host/symbols/scoped_name.h"

#include <dwarf.h>

#include "host/symbols/frame.h"
#include "host/symbols/function_table.h"

/* A function that is not visible outside its unit has none, unless clang compiled it. */
static const char *linkage_name(Dwarf_Die *die)
{
	Dwarf_Attribute attribute;

	return dwarf_formstring(
		dwarf_attr_integrate(die, DW_AT_linkage_name, &attribute) ?:
			dwarf_attr_integrate(die, DW_AT_MIPS_linkage_name, &attribute));
}

/* Only the declaration lies within its scopes. */
static void go_to_declaration(Dwarf_Die *die)
{
	Dwarf_Attribute link;
	Dwarf_Die target;

	for (int i = 0; i < SCOPE_DEPTH_MAX; i++) {
		if (!dwarf_formref_die(dwarf_attr(die, DW_AT_abstract_origin, &link)	   ?:
					       dwarf_attr(die, DW_AT_specification, &link) ?:
					       dwarf_attr(die, DW_AT_signature, &link),
				       &target))
			return;
		*die = target;
	}
}

/* dwarf_getscopes_die() visits all that comes before in the unit. This goes by the offsets. */
static bool go_to_parent(Dwarf_Die *die)
{
	Dwarf_Die parent, child, next;

	if (!dwarf_diecu(die, &parent, NULL, NULL))
		return false;
	for (int depth = 0; depth < SCOPE_DEPTH_MAX && !dwarf_child(&parent, &child); depth++) {
		while (!dwarf_siblingof(&child, &next) && next.addr <= die->addr)
			child = next;
		if (child.addr == die->addr) {
			*die = parent;
			return depth;
		}
		parent = child;
	}
	return false;
}

static bool is_in_c(Dwarf_Die *die)
{
	Dwarf_Die unit;
	int language = dwarf_srclang(dwarf_diecu(die, &unit, NULL, NULL));

	return language == DW_LANG_C89 || language == DW_LANG_C99 || language == DW_LANG_C11;
}

/* Two lambdas in a function differ only by their place, which gcc gives to few of their parts. */
static char *unnamed_type(Dwarf_Die type, const GString *member)
{
	const char *kind = g_str_has_prefix(member->str, "operator()") ? "lambda" : "unnamed type";
	int line, done = 0;

	if (dwarf_decl_line(&type, &line))
		for (done = dwarf_child(&type, &type); !done && dwarf_decl_line(&type, &line);)
			done = dwarf_siblingof(&type, &type);
	return done ? g_strdup_printf("{%s}", kind) :
		      g_strdup_printf("{%s at line %d}", kind, line);
}

/* NULL for a scope that is no part of a name, such as a block. */
static char *scope_text(Dwarf_Die *scope, const GString *member)
{
	const char *name = dwarf_diename(scope);

	switch (dwarf_tag(scope)) {
	case DW_TAG_namespace:
		return g_strdup(name ?: "(anonymous namespace)");
	case DW_TAG_class_type:
	case DW_TAG_structure_type:
	case DW_TAG_union_type:
		return name ? g_strdup(name) : unnamed_type(*scope, member);
	case DW_TAG_subprogram:
		return g_strdup(name);
	default:
		return NULL;
	}
}

const char *scoped_name(Dwarf_Die *function)
{
	const char *linked = linkage_name(function), *name = linked ?: dwarf_diename(function);
	g_autoptr(GString) text = NULL;
	Dwarf_Die die = *function;

	if (!name)
		return NULL;
	if (linked || is_in_c(function))
		return function_name(name);

	text = g_string_new(name);
	go_to_declaration(&die);
	for (int depth = 0; depth < SCOPE_DEPTH_MAX && go_to_parent(&die); depth++) {
		g_autofree char *scope = NULL;

		go_to_declaration(&die);
		scope = scope_text(&die, text);
		if (scope)
			g_string_prepend(g_string_prepend(text, "::"), scope);
	}
	return printable(text->str, SIZE_MAX);
}
