// SPDX-License-Identifier: MIT
#include "host/views/advice.h"

#include <stdio.h>
#include <string.h>

#include "host/session/units.h"
#include "host/symbols/image.h"
#include "host/symbols/intern.h"
#include "host/unwind/unwind.h"

/* What is wrong: an enum stack_end, or one of these. */
#define NO_NAMES   STACK_WHOLE
#define NO_CALLERS NR_STACK_ENDS

/* Any program has a few samples without callers, in the C library and the dynamic linker. */
#define NO_CALLERS_PERCENT_MIN 10

/* That some of its debug data is not used. */
#define UNREAD UINT16_MAX

struct trouble {
	const struct object *object; /* NULL if it is no one file's fault */
	u64 kind;
	u64 samples;
	const struct profile_entry *last_counted;
};

DEFINE_BYTES_KEY(trouble, offsetof(struct trouble, samples))

static const char *const cut_reasons[] = {
	[STACK_COPY_SHORT] = "the copy of the stack is too small: "
			     "record with a larger --call-graph dwarf,BYTES",
	[STACK_NO_FILE] = "the file was not found: give --sysroot or --symbols",
	[STACK_NO_TABLES] = "no unwind tables: build it with -fasynchronous-unwind-tables, "
			    "or with -g and give the unstripped file to --symbols",
	[STACK_NO_MAPPING] = "a return address is in no known mapping: look for losses in "
			     "'mote-host info', or record with --call-graph dwarf,full",
	[STACK_BAD_FRAME] = "its unwind tables lead nowhere: check that this is the device's file, "
			    "or record with --call-graph dwarf,full",
	[STACK_SWITCHED] = "the callers are on another stack than a signal handler's or Go's "
			   "runtime's: record with -g, as frame pointers lead across",
	[STACK_NO_BRANCHES] = "the processor keeps no more branch records: "
			      "record with -g or --call-graph dwarf",
	[STACK_NO_DEFERRED] = "the task's part was deferred and never came: it was lost, or the "
			      "task had not left the kernel when the recording ended",
	[NO_CALLERS] = "frame pointers lead to no callers: record with --call-graph dwarf, "
		       "or build with -fno-omit-frame-pointer",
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

	if (frame->named)
		return false;
	if (image_of(frame->object)->has_jit_map || image_of(frame->object)->unread)
		return false;
	return !found || (!found->has_symtab && frame->object->kind != OBJECT_VDSO);
}

static bool lacks_callers(const struct stack *stack, unsigned int bare_depth)
{
	unsigned int depth = 0;

	for (unsigned int i = 0; i < stack->depth && depth <= bare_depth; i++) {
		const struct frame *frame = stack->frames[i];

		if (frame->kernel || frame->inlined || frame->object->kind == OBJECT_NONE)
			continue;
		if (unwind_is_entry(frame))
			return false;
		depth++;
	}
	return depth && depth <= bare_depth;
}

static void gather_entry(GHashTable *troubles, const struct profile_event *event,
			 const struct profile_entry *entry)
{
	const struct stack *stack = entry->stack;
	bool blames_file = stack->end == STACK_NO_FILE || stack->end == STACK_NO_TABLES ||
			   stack->end == STACK_BAD_FRAME;

	for (unsigned int i = 0; i < stack->depth; i++) {
		/* Such an object may belong to no image. */
		if (stack->frames[i]->object->kind == OBJECT_NONE)
			continue;
		if (lacks_symbols(stack->frames[i]))
			count(troubles, entry, stack->frames[i]->object, NO_NAMES);
		if (image_of(stack->frames[i]->object)->unread)
			count(troubles, entry, stack->frames[i]->object, UNREAD);
	}
	if (stack->end != STACK_WHOLE)
		count(troubles, entry, blames_file ? stack->frames[stack->depth - 1]->object : NULL,
		      stack->end);
	else if (event->bare_depth && lacks_callers(stack, event->bare_depth))
		count(troubles, entry, NULL, NO_CALLERS);
}

/* Stacks that were cut come first. */
static int by_importance(const void *first, const void *second)
{
	const struct trouble *a = first, *b = second;

	return compare(a->kind == UNREAD, b->kind == UNREAD)		 ?:
		       compare(a->kind == NO_NAMES, b->kind == NO_NAMES) ?:
		       compare(b->samples, a->samples)			 ?:
		       compare(a->kind, b->kind)			 ?:
		       compare(a->object->id, b->object->id);
}

static void print_lack(const struct object *object)
{
	const struct image *image = image_of(object);

	printf("%s, build id %s: ", object->path, object->build_id ?: "unknown");
	if (image->debug)
		puts("stripped");
	else if (image->is_rebuilt)
		printf("rebuilt since the recording: %s has another build id, and is not used\n",
		       image->rejected);
	else if (image->rejected)
		printf("%s has another build id, and is not used\n", image->rejected);
	else if (object->kind == OBJECT_KERNEL)
		puts("not found; give --vmlinux or --kallsyms");
	else if (object->kind == OBJECT_ANONYMOUS)
		puts("not found; have the runtime write it, as node does with --perf-basic-prof");
	else
		puts("not found");
}

/* The user can build neither generated code nor the vDSO. */
static void print_cut(const struct object *object, u64 kind)
{
	if (!object)
		puts(cut_reasons[kind]);
	else if (object->kind == OBJECT_ANONYMOUS)
		printf("in generated code (%s), no caller could be confirmed: give the runtime to "
		       "--sysroot or --symbols, and have it keep frame pointers, as java does with "
		       "-XX:+PreserveFramePointer\n",
		       object->path);
	else if (object->kind == OBJECT_VDSO)
		puts("in the vDSO, no caller could be confirmed: give the C library, with its unwind "
		     "tables, to --sysroot or --symbols");
	else
		printf("in %s, %s\n", object->path, cut_reasons[kind]);
}

static void print_troubles(const GList *troubles, u64 samples)
{
	const char *last_heading = NULL;

	for (; troubles; troubles = troubles->next) {
		const struct trouble *trouble = troubles->data;
		const char *heading =
			trouble->kind == UNREAD ?
				"Debug data that is not used, by the samples with a frame in its file:" :
			trouble->kind == NO_NAMES ?
				"Files that lack symbols, by the samples with a frame in them "
				"(give --sysroot or --symbols):" :
				"Stacks that end early, by samples:";

		if (trouble->kind == NO_CALLERS &&
		    percent(trouble->samples, samples) < NO_CALLERS_PERCENT_MIN)
			continue;
		if (heading != last_heading)
			printf("#\n# %s\n", heading);
		last_heading = heading;
		printf("# %6.2f%%  ", percent(trouble->samples, samples));
		if (trouble->kind == NO_NAMES)
			print_lack(trouble->object);
		else if (trouble->kind == UNREAD)
			printf("%s: %s\n", trouble->object->path,
			       image_of(trouble->object)->unread);
		else if (trouble->kind == STACK_NO_FILE && image_of(trouble->object)->is_rebuilt)
			printf("in %s, which was rebuilt: give the build that ran to --symbols\n",
			       trouble->object->path);
		else
			print_cut(trouble->object, trouble->kind);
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
			gather_entry(troubles, event, event->entries->pdata[j]);
	}
	sorted = g_list_sort(g_hash_table_get_keys(troubles), by_importance);
	print_troubles(sorted, samples);
}
