// SPDX-License-Identifier: MIT
#include "host/summary/crash_identity.h"

#include <string.h>

#include "host/crash/crash_text.h"

/* A bug may be reached in many ways, so the frames far from it do not count. */
#define KEY_FRAMES   (1 + CRASH_CALLERS_MAX)
#define FRAMES_SHOWN 32
#define RECURSION    3

struct frames {
	const struct frame *at[STACK_DEPTH_MAX + CRASH_CALLERS_MAX];
	unsigned int nr, nr_sure;
	unsigned int first; /* the innermost that is not part of raising the signal */
};

static bool is_c_library(const struct frame *frame)
{
	const char *name = frame->object->name;

	return g_str_has_prefix(name, "libc.so") || g_str_has_prefix(name, "libc-") ||
	       g_str_has_prefix(name, "ld-musl") || g_str_has_prefix(name, "libuClibc") ||
	       frame->object->kind == OBJECT_VDSO;
}

static bool raises(const struct frame *frame)
{
	static const char *const names[] = {
		"raise",
		"gsignal",
		"abort",
		"__assert_fail",
		"__assert",
		"__GI_raise",
		"__GI_abort",
		"__GI___assert_fail",
		"__stack_chk_fail",
		"__fortify_fail",
		"std::terminate()",
		"__cxa_throw",
		NULL,
	};

	return g_strv_contains(names, frame->function);
}

static void gather(struct frames *frames, const struct crash *crash, struct crash_stack stack)
{
	frames->nr = frames->nr_sure = stack.sure->depth;
	memcpy(frames->at, stack.sure->frames, frames->nr * sizeof(const struct frame *));
	for (unsigned int i = 0; i < stack.nr_guessed; i++)
		frames->at[frames->nr++] = stack.guessed[i];
	for (unsigned int i = 0; i + 1 < frames->nr && !crash_is_fault(crash); i++)
		if (raises(frames->at[i]))
			frames->first = i + 1;
}

/*
 * A name outlasts a rebuild, but for what the compiler adds, as in "parse.isra.0". An offset
 * outlasts ASLR. The C library picks its string functions to suit the processor.
 */
static char *key_of_frame(const struct frame *frame)
{
	const char *name = frame->function, *clone = strstr(name, " [clone ");

	if (frame->named)
		return g_strndup(name, clone		 ? (size_t)(clone - name) :
				       strchr(name, '(') ? strlen(name) :
							   strcspn(name, "."));
	if (frame->object->kind == OBJECT_ANONYMOUS)
		return g_strdup("[jit]");
	if (frame->object->kind != OBJECT_FILE || is_c_library(frame))
		return g_strdup(frame->object->name);
	return g_strdup_printf("%s+0x%llx", frame->object->name, frame->address);
}

/* Each function counts once, so the depth of a recursion does not matter. */
static void append_innermost(GString *key, const struct frames *frames)
{
	g_autoptr(GHashTable) seen = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);

	for (unsigned int i = frames->first; i < frames->nr && g_hash_table_size(seen) < KEY_FRAMES;
	     i++) {
		char *name = key_of_frame(frames->at[i]);

		if (!g_hash_table_contains(seen, name))
			g_string_append_printf(key, " < %s", name);
		g_hash_table_add(seen, name);
		if (!strcmp(frames->at[i]->function, "main"))
			break;
	}
}

/* Which function meets the end of the stack is chance. Of those that recur, the first by name. */
static const struct frame *recurring(const struct frames *frames)
{
	const struct frame *found = NULL;

	for (unsigned int i = 0; i < frames->nr_sure; i++) {
		const struct frame *frame = frames->at[i];
		unsigned int count = 0;

		for (unsigned int j = i; j < frames->nr_sure; j++)
			count += frames->at[j] == frame;
		if (count >= RECURSION && frame->named &&
		    (!found || strcmp(frame->function, found->function) < 0))
			found = frame;
	}
	return found;
}

/* The frame that the finding names: the program's own, if the stack reaches that far. */
static const struct frame *culprit(const struct frames *frames)
{
	for (unsigned int i = frames->first; i < frames->nr; i++)
		if (!is_c_library(frames->at[i]) && frames->at[i]->object->kind != OBJECT_NONE)
			return frames->at[i];
	return frames->at[frames->first];
}

static void append_frame(GString *text, const struct frame *frame)
{
	if (frame->named)
		g_string_append_printf(text, "%s (%s)", frame->function, frame->object->name);
	else if (frame->object->kind == OBJECT_NONE)
		g_string_append_printf(text, "0x%llx", frame->address);
	else
		g_string_append_printf(text, "%s+0x%llx", frame->object->name, frame->address);
	if (frame->source)
		g_string_append_printf(text, " %s:%u",
				       strrchr(frame->source, '/') ?
					       strrchr(frame->source, '/') + 1 :
					       frame->source,
				       frame->line);
}

/* It starts with the call that raised the signal, such as abort(). */
static const char *stack_text(const struct frames *frames)
{
	unsigned int first = frames->first - !!frames->first;
	g_autoptr(GString) text = g_string_new(NULL);

	for (unsigned int i = first; i < min(frames->nr, first + FRAMES_SHOWN); i++) {
		g_string_append(text, i > first ? "\n" : "");
		g_string_append(text, i < frames->nr_sure ? "" : "? ");
		append_frame(text, frames->at[i]);
	}
	return g_intern_string(text->str);
}

struct crash_identity crash_identify(struct session *session, const struct crash *crash)
{
	g_autoptr(GString) key = g_string_new(NULL);
	g_autoptr(GString) text = g_string_new(NULL);
	g_autofree char *function = NULL;
	struct frames frames = {};
	const struct frame *place;

	gather(&frames, crash, crash_unwind(session, crash));
	place = culprit(&frames);
	g_string_printf(key, "%s %s", crash->process, crash_signal_name(crash));
	if (crash->head->flags & CRASH_OVERFLOW) {
		const struct frame *cycle = recurring(&frames);
		g_autofree char *name = cycle ? key_of_frame(cycle) : NULL;

		g_string_append_printf(key, " overflow%s%s", name ? " of " : "", name ?: "");
		place = cycle ?: place;
	} else {
		append_innermost(key, &frames);
	}
	g_string_printf(text, "%s crashed: %s", crash->process, crash_cause(crash));
	function = place->named ? key_of_frame(place) : NULL;
	if (place->object->kind != OBJECT_NONE)
		g_string_append_printf(text, ", in %s", function ?: place->object->name);
	if (crash->thread != crash->process)
		g_string_append_printf(text, ", on thread %s", crash->thread);
	return (struct crash_identity){
		.key = g_intern_string(key->str),
		.text = g_intern_string(text->str),
		.stack = stack_text(&frames),
		.process = crash->process,
		.thread = crash->thread,
		.signal = crash_signal_name(crash),
		.pid = crash->head->pid,
	};
}
