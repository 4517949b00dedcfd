// SPDX-License-Identifier: MIT
/* The terms and modifiers that every kind of event takes. */
#include <string.h>

#include "core/event/names.h"
#include "core/lib/scan.h"
#include "drivers/kernel/sysfs/event_source.h"
#include "drivers/plan.h"
#include "drivers/source/perf/open.h"
#include "drivers/source/perf/perf.h"
#include "drivers/source/perf/resolve.h"

enum term {
	/* These take text, */
	TERM_NAME,
	TERM_CALL_GRAPH,
	TERM_BRANCH_TYPE,
	/* these a number above 0, */
	TERM_PERIOD,
	TERM_FREQ,
	TERM_STACK_SIZE,
	TERM_MAX_STACK,
	/* and these 0, 1 or nothing. */
	TERM_INHERIT,
	TERM_NO_INHERIT,
};

static const char term_names[] =
	"name call-graph branch_type period freq stack-size max-stack inherit no-inherit";

static int term_of(const struct spec_term *term)
{
	return words_find(term_names, term->key, strlen(term->key));
}

void terms_take_common(struct spec *spec, struct common_terms *common)
{
	unsigned int kept = 0;

	common->nr = 0;
	for (unsigned int i = 0; i < spec->nr_terms; i++) {
		if (term_of(&spec->terms[i]) < 0)
			spec->terms[kept++] = spec->terms[i];
		else
			common->terms[common->nr++] = spec->terms[i];
	}
	spec->nr_terms = kept;
}

static int offer(void *suggestion, const char *name)
{
	suggestion_offer(suggestion, name);
	return 0;
}

int terms_refuse(const struct spec *spec, const struct spec_term *term, const char *pmu)
{
	struct suggestion suggestion = { .wanted = term->key };
	BUF(name, EVENT_NAME_MAX);

	for (int i = 0; words_get(term_names, i, &name); i++) {
		suggestion_offer(&suggestion, name.text);
		buf_cut(&name, 0);
	}
	if (pmu) {
		pmu_each_field(pmu, offer, &suggestion);
		pmu_each_alias(pmu, offer, &suggestion);
	}
	return spec_unknown(spec, term->key, "term", &suggestion);
}

int terms_number(const struct spec *spec, const struct spec_term *term, u64 *value)
{
	*value = 1;
	if (term->value && !parse_number(term->value, value))
		return spec_error(spec, term->value, "expected a number for '%s'", term->key);
	return 0;
}

static int apply_text(enum term term, const char *text, struct event *event)
{
	if (term == TERM_BRANCH_TYPE)
		return perf_set_branches(&event->attr, text);
	if (term == TERM_CALL_GRAPH) {
		event->own |= EVENT_OWN_STACK;
		return perf_set_call_graph(&event->attr, text);
	}
	event->name = plan_keep(text, strlen(text));
	return event->name ? 0 : -ENOSPC;
}

/* Returns whether @value is in the term's range. */
static bool apply_number(enum term term, u64 value, struct event *event)
{
	struct perf_event_attr *attr = &event->attr;

	switch (term) {
	case TERM_PERIOD:
	case TERM_FREQ:
		/* A kind that has fixed its period, as bpf-output does, needs it that way. */
		if (event_has(event, EVENT_OWN_FIELDS) && event_has(event, EVENT_OWN_PERIOD))
			return true;
		event->own |= EVENT_OWN_PERIOD;
		attr->freq = term == TERM_FREQ;
		attr->sample_period = value;
		return value && value <= INT64_MAX;
	case TERM_STACK_SIZE:
		attr->sample_stack_user = ALIGN_UP(value, sizeof(u64));
		return value && value <= STACK_COPY_MAX;
	case TERM_MAX_STACK:
		attr->sample_max_stack = value;
		return value && value <= UINT16_MAX;
	default:
		event->own |= EVENT_OWN_INHERIT;
		attr->inherit = (term == TERM_INHERIT) == value;
		return value <= 1;
	}
}

static int apply_term(const struct spec *spec, const struct spec_term *term, struct event *event)
{
	enum term which = term_of(term);
	u64 value;
	int error;

	if (which < TERM_INHERIT && (!term->value || !*term->value))
		return spec_error(spec, term->key, "the term '%s' needs a value", term->key);
	if (which < TERM_PERIOD)
		return apply_text(which, term->value, event);
	error = terms_number(spec, term, &value);
	if (!error && !apply_number(which, value, event))
		return spec_error(spec, term->value, "this is out of range for '%s'", term->key);
	return error;
}

static void apply_modifiers(const struct spec *spec, struct event *event)
{
	struct perf_event_attr *attr = &event->attr;
	unsigned int has = spec->modifiers;

	if (has & (MODIFIER_USER | MODIFIER_KERNEL | MODIFIER_HYPERVISOR))
		event_set_levels(event, has & MODIFIER_USER, has & MODIFIER_KERNEL,
				 has & MODIFIER_HYPERVISOR);
	if (has & (MODIFIER_GUEST | MODIFIER_HOST)) {
		attr->exclude_guest = !(has & MODIFIER_GUEST);
		attr->exclude_host = !(has & MODIFIER_HOST);
	}
	attr->exclude_idle = !!(has & MODIFIER_NOT_IDLE);
	attr->pinned = !!(has & MODIFIER_PINNED);
	attr->exclusive = !!(has & MODIFIER_EXCLUSIVE);
	attr->precise_ip = spec->precise;
	if (has & MODIFIER_READ)
		attr->sample_type |= PERF_SAMPLE_READ;
	if (has & MODIFIER_MOST_PRECISE)
		event->own |= EVENT_MOST_PRECISE;
}

int terms_apply(const struct spec *spec, const struct common_terms *common, struct event *event)
{
	int error = 0;

	apply_modifiers(spec, event);
	for (unsigned int i = 0; !error && i < common->nr; i++)
		error = apply_term(spec, &common->terms[i], event);
	return error;
}
