// SPDX-License-Identifier: MIT
#include "host/symbols/frame.h"

#include <string.h>

#include "core/lib/buf.h"
#include "host/symbols/intern.h"

/* Longer names are cut. Templates can make a C++ name this long. */
#define NAME_SIZE_MAX (16 * KIB)

static guint name_hash(const void *name)
{
	return hash_bytes(name, strlen(name));
}

const char *printable(const char *text, size_t size)
{
	static GHashTable *names;
	char *name;

	BUF(escaped, NAME_SIZE_MAX);
	buf_printf(&escaped, "%.*s", (int)min(size, NAME_SIZE_MAX), text);
	if (buf_full(&escaped)) {
		const char *end;

		g_utf8_validate(escaped.text, -1, &end);
		buf_cut(&escaped, end - escaped.text);
	}

	if (!names)
		names = g_hash_table_new(name_hash, g_str_equal);
	name = g_hash_table_lookup(names, escaped.text);
	if (!name) {
		name = keep(escaped.text, escaped.length + 1);
		g_hash_table_add(names, name);
	}
	return name;
}

static guint frame_hash(const void *key)
{
	const struct frame *frame = key;
	const u64 words[] = { (uintptr_t)frame->function, (uintptr_t)frame->object, frame->address,
			      (uintptr_t)frame->inlined_into };

	return hash_bytes(words, sizeof(words));
}

static gboolean frame_equal(const void *first, const void *second)
{
	const struct frame *a = first, *b = second;

	return a->function == b->function && a->object == b->object && a->kernel == b->kernel &&
	       a->inlined == b->inlined && a->address == b->address && a->offset == b->offset &&
	       a->source == b->source && a->line == b->line && a->inlined_into == b->inlined_into;
}

static const struct frame *keep_frame(const struct frame *wanted)
{
	static GHashTable *frames;
	struct frame *frame;

	if (!frames)
		frames = g_hash_table_new(frame_hash, frame_equal);
	frame = g_hash_table_lookup(frames, wanted);
	if (!frame) {
		frame = keep(wanted, sizeof(*wanted));
		frame->id = g_hash_table_size(frames) + 1;
		frame->plain = frame->plain ?: frame;
		g_hash_table_add(frames, frame);
	}
	return frame;
}

static const char *stand_in_name(const struct frame *frame)
{
	const char *object = frame->object->name;
	g_autofree char *name = NULL;

	if (object[0] == '[')
		return object;
	name = frame->has_start ?
		       g_strdup_printf("[%s+0x%llx]", object, frame->address - frame->offset) :
		       g_strdup_printf("[%s]", object);
	return printable(name, SIZE_MAX);
}

const struct frame *frame_intern(const struct frame *frame)
{
	struct frame exact = *frame;
	const struct frame plain = {
		.function = frame->function ?: stand_in_name(frame),
		.object = frame->object,
		.named = frame->function,
		.kernel = frame->kernel,
		.inlined = frame->inlined,
	};

	exact.function = plain.function;
	exact.named = plain.named;
	exact.plain = keep_frame(&plain);
	return keep_frame(&exact);
}

static size_t frames_size(const struct stack *stack)
{
	return stack->depth * sizeof(const struct frame *);
}

static guint stack_hash(const void *key)
{
	const struct stack *stack = key;

	return hash_bytes(stack->frames, frames_size(stack));
}

static gboolean stack_equal(const void *first, const void *second)
{
	const struct stack *a = first, *b = second;

	return a->depth == b->depth && a->end == b->end &&
	       !memcmp(a->frames, b->frames, frames_size(a));
}

const struct stack *stack_intern(const struct stack *wanted)
{
	static GHashTable *stacks;
	struct stack *stack;

	if (!stacks)
		stacks = g_hash_table_new(stack_hash, stack_equal);
	stack = g_hash_table_lookup(stacks, wanted);
	if (!stack) {
		stack = keep(wanted, sizeof(*wanted) + frames_size(wanted));
		stack->id = g_hash_table_size(stacks) + 1;
		g_hash_table_add(stacks, stack);
	}
	return stack;
}
