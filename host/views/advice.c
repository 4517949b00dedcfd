// SPDX-License-Identifier: MIT
#include "host/views/advice.h"

#include <stdio.h>
#include <string.h>

#include "host/session/units.h"
#include "host/symbols/image.h"
#include "host/symbols/keep.h"

/* What is wrong with an object: an enum stack_end in it, or that its functions have no names. */
#define NO_NAMES STACK_WHOLE

struct trouble {
	const struct object *object; /* NULL if it is no one file's fault */
	u64 kind;
	u64 samples;
	const struct profile_entry *last_counted;
};

DEFINE_BYTES_KEY(trouble, offsetof(struct trouble, samples))

static const char *const cut_reasons[NR_STACK_ENDS] = {
	[STACK_COPY_SHORT] = "the copy of the stack is too small: "
			     "record with a larger --call-graph dwarf,BYTES",
	[STACK_NO_FILE] = "the file was not found: give --sysroot or --symbols",
	[STACK_NO_TABLES] = "no unwind tables: build it with -fasynchronous-unwind-tables, "
			    "or with -g and give the unstripped file to --symbols",
	[STACK_NO_MAPPING] = "a return address is in no known mapping: look for losses in "
			     "'mote-host info', or record with --call-graph dwarf,full",
	[STACK_BAD_FRAME] = "its unwind tables lead nowhere: check that this is the device's file, "
			    "or record with --call-graph dwarf,full",
	[STACK_TOO_DEEP] = "it has more than " G_STRINGIFY(STACK_DEPTH_MAX) " frames",
};

static void count(GHashTable *troubles, const struct profile_entry *entry,
		  const struct object *object, u64 kind)
{
	struct trouble wanted = { object, kind }, *trouble = g_hash_table_lookup(troubles, &wanted);

	if (!trouble) {
		trouble = g_memdup2(&wanted, sizeof(wanted));
		g_hash_table_add(troubles, trouble);
	}
	if (trouble->last_counted != entry)
		trouble->samples += entry->samples;
	trouble->last_counted = entry;
}

static bool lacks_symbols(const struct frame *frame)
{
	const struct binary *found = image_of(frame->object)->debug;

	if (frame->named || frame->object->kind == OBJECT_NONE)
		return false;
	return !found || (!found->has_symtab && frame->object->kind != OBJECT_VDSO);
}

static void survey_entry(GHashTable *troubles, const struct profile_entry *entry)
{
	const struct stack *stack = entry->stack;
	bool blames_file = stack->end == STACK_NO_FILE || stack->end == STACK_NO_TABLES ||
			   stack->end == STACK_BAD_FRAME;

	for (unsigned int i = 0; i < stack->depth; i++)
		if (lacks_symbols(stack->frames[i]))
			count(troubles, entry, stack->frames[i]->object, NO_NAMES);
	if (stack->end != STACK_WHOLE)
		count(troubles, entry, blames_file ? stack->frames[stack->depth - 1]->object : NULL,
		      stack->end);
}

/* Stacks that were cut come first. */
static int by_importance(const void *first, const void *second)
{
	const struct trouble *a = first, *b = second;

	return compare(a->kind == NO_NAMES, b->kind == NO_NAMES) ?:
		       compare(b->samples, a->samples)		 ?:
		       compare(a->kind, b->kind)		 ?:
		       compare(a->object->id, b->object->id);
}

static void print_lack(const struct object *object)
{
	const struct image *image = image_of(object);

	printf("%s, build id %s: ", object->path, object->build_id ?: "unknown");
	if (image->debug)
		puts("stripped");
	else if (image->rejected)
		printf("%s has another build id, and is not used\n", image->rejected);
	else if (object->kind == OBJECT_KERNEL)
		puts("not found; give --vmlinux or --kallsyms");
	else
		puts("not found");
}

static void print_troubles(const GList *troubles, u64 samples)
{
	const char *last_heading = NULL;

	for (; troubles; troubles = troubles->next) {
		const struct trouble *trouble = troubles->data;
		const char *heading =
			trouble->kind == NO_NAMES ?
				"Files that lack symbols, by the samples with a frame in them "
				"(give --sysroot or --symbols):" :
				"Stacks that end early, by samples:";

		if (heading != last_heading)
			printf("#\n# %s\n", heading);
		last_heading = heading;
		printf("# %6.2f%%  ", percent(trouble->samples, samples));
		if (trouble->kind == NO_NAMES)
			print_lack(trouble->object);
		else if (trouble->object)
			printf("in %s, %s\n", trouble->object->path, cut_reasons[trouble->kind]);
		else
			puts(cut_reasons[trouble->kind]);
	}
}

void advice_print(const struct profile *profile)
{
	g_autoptr(GHashTable)
		troubles = g_hash_table_new_full(trouble_hash, trouble_equal, g_free, NULL);
	g_autoptr(GList) sorted = NULL;
	u64 samples = 0;

	for (unsigned int i = 0; i < profile->events->len; i++) {
		const struct profile_event *event = profile->events->pdata[i];

		samples += event->samples;
		for (unsigned int j = 0; j < event->entries->len; j++)
			survey_entry(troubles, event->entries->pdata[j]);
	}
	sorted = g_list_sort(g_hash_table_get_keys(troubles), by_importance);
	print_troubles(sorted, samples);
}
