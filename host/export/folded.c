// SPDX-License-Identifier: MIT
/* Folded stacks: "task;outermost;...;leaf COUNT", one line for each distinct stack, sorted. */
#include <string.h>

#include "host/export/export.h"
#include "host/sched/wall.h"
#include "host/symbols/intern.h"

/* A semicolon in a name would start a new frame, and the format has no way to escape it. */
static void add_frame(GString *line, const char *name, const char *suffix)
{
	size_t start = line->len;

	g_string_append(line, name);
	g_strdelimit(line->str + start, ";", ':');
	g_string_append(line, suffix);
	g_string_append_c(line, ';');
}

static char *fold(const struct profile_entry *entry)
{
	const struct stack *stack = entry->stack;
	GString *line = g_string_new(NULL);

	add_frame(line, entry->comm, "");
	if (stack->end != STACK_WHOLE)
		add_frame(line, STACK_CUT_NAME, "");
	for (unsigned int i = stack->depth; i--;)
		add_frame(line, stack->frames[i]->function, stack->frames[i]->kernel ? "_[k]" : "");
	return g_string_free(g_string_truncate(line, line->len - 1), false);
}

static int compare_lines(const void *a, const void *b, void *unused)
{
	return strcmp(a, b);
}

static gboolean print_line(void *line, void *count, void *out)
{
	fprintf(out, "%s %llu\n", (const char *)line, *(const u64 *)count);
	return false;
}

static int write_folded(const struct profile *profile, FILE *out)
{
	g_autoptr(GTree) lines = g_tree_new_full(compare_lines, NULL, g_free, g_free);
	const struct profile_event *event = profile_main_event(profile);
	bool by_time = event && !strcmp(event->name, WALL_EVENT);

	if (!event)
		return -ENODATA;
	for (guint i = 0; i < event->entries->len; i++) {
		const struct profile_entry *entry = event->entries->pdata[i];
		char *line = fold(entry);
		const u64 *before = g_tree_lookup(lines, line);
		u64 count = (by_time ? entry->period : entry->samples) + (before ? *before : 0);

		keep_account(before ? 0 : (s64)strlen(line));
		g_tree_insert(lines, line, g_memdup2(&count, sizeof(count)));
	}
	g_tree_foreach(lines, print_line, out);
	return 0;
}

static const struct export_format folded_format = {
	.name = "folded",
	.suffix = ".folded",
	.text = true,
	.write_profile = write_folded,
	.keys = PROFILE_COMM,
};
EXPORT_FORMAT(folded_format);
