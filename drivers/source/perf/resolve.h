/* SPDX-License-Identifier: MIT */
/* What the words of an event mean on this machine. It needs CONFIG_EVENT_SYNTAX. */
#pragma once

#include "core/event/event.h"
#include "core/event/spec.h"

/* Adds the events that a SPEC_NAME stands for. Its terms must all be a PMU's. */
int resolve_name(const struct spec *spec);
int resolve_breakpoint(const struct spec *spec);

struct named_event {
	const char *name;
	const char *pmu; /* of an alias in sysfs, which has no attr; else NULL */
	struct perf_event_attr attr;
};

/* Visits the generic events, the architecture's and the aliases, until @visit returns non-zero. */
int resolve_each(int (*visit)(void *context, const struct named_event *event), void *context);

/* The terms that every event takes. */
struct common_terms {
	struct spec_term terms[SPEC_MAX_TERMS];
	unsigned int nr;
};

/* Moves the common terms out of @spec. */
void terms_take_common(struct spec *spec, struct common_terms *common);
/* Applies them, and the modifiers, to one of the events that @spec has added. */
int terms_apply(const struct spec *spec, const struct common_terms *common, struct event *event);
/* Refuses @term, and suggests a common one or a field or alias of @pmu, which may be NULL. */
int terms_refuse(const struct spec *spec, const struct spec_term *term, const char *pmu);
/* The term's number; 1 if it has no value. */
int terms_number(const struct spec *spec, const struct spec_term *term, u64 *value);
