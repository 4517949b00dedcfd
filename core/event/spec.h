/* SPDX-License-Identifier: MIT */
/*
 * perf's event syntax, cut into words. What the words mean is for drivers/source/perf.
 *
 *   list:   event or {event,...}[:MODIFIERS], with commas between
 *   event:  head[/term,.../][:MODIFIERS]        the colon is optional after a slash
 *   head:   NAME | SYSTEM:NAME | mem:ADDR[/LEN][:ACCESS] | PATH.o
 *           kprobe:FUNC[+OFF] | kretprobe:FUNC | uprobe:PATH:PLACE | uretprobe:PATH:PLACE
 *           usdt:PATH:PROVIDER:NAME
 *   place:  FUNC[+OFF] | OFFSET
 *   term:   KEY[=VALUE]                         'VALUE' in quotes may hold commas and slashes
 *
 * One event has at most SPEC_MAX bytes and SPEC_MAX_TERMS terms; a list has any length.
 */
#pragma once

#include "core/lib/suggestion.h"
#include "core/lib/types.h"

#define SPEC_MAX       512
#define SPEC_MAX_TERMS 16

enum spec_kind {
	SPEC_NAME,	 /* an event's, or a PMU's if there are terms */
	SPEC_TRACEPOINT, /* name: the system. detail: the event. Either may be a glob. */
	SPEC_BREAKPOINT, /* name: ADDR[/LEN]. detail: the access, or NULL. */
	SPEC_KPROBE,	 /* name: FUNC[+OFF] */
	SPEC_KRETPROBE,
	SPEC_UPROBE, /* name: the path. detail: the place. */
	SPEC_URETPROBE,
	SPEC_USDT,   /* name: the path. detail: PROVIDER:NAME. */
	SPEC_OBJECT, /* name: the path of a BPF object */
};

static inline bool spec_is_user_probe(enum spec_kind kind)
{
	return kind == SPEC_UPROBE || kind == SPEC_URETPROBE || kind == SPEC_USDT;
}

/* In the order of SPEC_MODIFIERS. */
enum {
	MODIFIER_USER = 1 << 0,
	MODIFIER_KERNEL = 1 << 1,
	MODIFIER_HYPERVISOR = 1 << 2,
	MODIFIER_NOT_IDLE = 1 << 3,
	MODIFIER_GUEST = 1 << 4,
	MODIFIER_HOST = 1 << 5,
	MODIFIER_READ = 1 << 6,
	MODIFIER_PINNED = 1 << 7,
	MODIFIER_EXCLUSIVE = 1 << 8,
	MODIFIER_MOST_PRECISE = 1 << 9,
};

#define SPEC_MODIFIERS "ukhIGHSDePp"

struct spec_term {
	const char *key;
	const char *value; /* NULL if there is no = */
};

/* One event. Its strings end in NUL and point into @words, so they last only as long as it does. */
struct spec {
	enum spec_kind kind;
	const char *name, *detail;
	struct spec_term terms[SPEC_MAX_TERMS];
	unsigned int nr_terms;
	unsigned int modifiers; /* with those of its group */
	unsigned int precise;	/* the number of p */
	bool in_group, opens_group;

	const char *list; /* the whole text */
	const char *text; /* this event in it, as typed */
	size_t length;
	size_t head_length; /* up to its terms and modifiers */
	char words[SPEC_MAX + 1];
};

/*
 * Visits each event of @list, and stops at the first error: a reported one of syntax, or @visit's.
 */
int spec_each(const char *list, int (*visit)(void *context, struct spec *spec), void *context);

/* Reports misuse, with a mark under @word, which points into spec->words. Returns -EMISUSE. */
int spec_error(const struct spec *spec, const char *word, const char *format, ...) PRINTF(3, 4);

/* Reports "unknown @what 'wanted'", with the suggestion if there is one, like spec_error(). */
int spec_unknown(const struct spec *spec, const char *word, const char *what,
		 const struct suggestion *suggestion);
