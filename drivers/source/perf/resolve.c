// SPDX-License-Identifier: MIT
/* From an event's name to its type and config. */
#include <string.h>

#include "arch/arch.h"
#include "core/event/names.h"
#include "core/lib/glob.h"
#include "core/lib/scan.h"
#include "drivers/kernel/sysfs/event_source.h"
#include "drivers/plan.h"
#include "drivers/source/perf/open.h"
#include "drivers/source/perf/resolve.h"

/* The bits of bp_type, in order. */
#define BREAKPOINT_ACCESS      "rwx"
#define BREAKPOINT_READ_WRITE  3
#define BREAKPOINT_EXECUTE     4
#define BREAKPOINT_DATA_LENGTH 4

struct name_walk {
	int (*visit)(void *context, const struct named_event *event);
	void *context;
	const char *pmu;
};

static int visit_fixed(void *context, const char *name, u32 type, u64 config)
{
	const struct name_walk *walk = context;
	struct named_event event = { name, walk->pmu, { .type = type, .config = config } };

	return walk->visit(walk->context, &event);
}

static int visit_alias(void *context, const char *alias)
{
	return visit_fixed(context, alias, 0, 0);
}

static int visit_pmu(void *context, const char *pmu)
{
	struct name_walk *walk = context;

	walk->pmu = pmu;
	return pmu_each_alias(pmu, visit_alias, walk);
}

int resolve_each(int (*visit)(void *context, const struct named_event *event), void *context)
{
	struct name_walk walk = { visit, context };
	int result = event_each_generic(visit_fixed, &walk);
	BUF(name, EVENT_NAME_MAX);

	for (const struct arch_events *run = arch_events(); run->names; run++) {
		for (u64 i = 0; !result && words_get(run->names, i, &name); i++) {
			result = visit_fixed(&walk, name.text, PERF_TYPE_RAW, run->first + i);
			buf_cut(&name, 0);
		}
	}
	return result ?: pmu_each(visit_pmu, &walk);
}

/* The events whose numbers need no look into sysfs, and which every core PMU takes. */
static bool find_fixed(const char *name, struct perf_event_attr *attr)
{
	if (event_find_generic(name, strlen(name), attr) || event_find_cache(name, attr) ||
	    event_find_raw(name, attr))
		return true;
	for (const struct arch_events *run = arch_events(); run->names; run++) {
		int number = words_find(run->names, name, strlen(name));

		if (number >= 0) {
			attr->type = PERF_TYPE_RAW;
			attr->config = run->first + number;
			return true;
		}
	}
	return false;
}

static struct event *add_profile_event(const char *name, size_t length,
				       const struct perf_event_attr *attr)
{
	struct event *event = plan_add_event(name, length);

	if (event) {
		event->attr = *attr;
		event->flags = NOTE_EVENT_PROFILE;
	}
	return event;
}

static bool has_term(const struct spec *spec, const char *key)
{
	for (unsigned int i = 0; i < spec->nr_terms; i++)
		if (!strcmp(spec->terms[i].key, key))
			return true;
	return false;
}

/* Returns -ENOENT, unreported, if the PMU has no such alias. */
static int apply_alias(const struct spec *spec, const char *pmu, const char *alias,
		       struct perf_event_attr *attr)
{
	char terms[PMU_ALIAS_MAX], *rest = terms, *key;

	if (pmu_read_alias(pmu, alias, terms))
		return -ENOENT;
	while (rest) {
		char *text = strsep(&rest, ",");
		u64 value = 1;

		key = strsep(&text, "=");
		/* A question mark leaves the value to the user. */
		if (text && *text == '?' && has_term(spec, key))
			continue;
		if ((text && !parse_number(text, &value)) || pmu_set_field(pmu, key, value, attr))
			return spec_error(spec, spec->name, "'%s' needs a value for its term '%s'",
					  alias, key);
	}
	return 0;
}

static int apply_pmu_term(const struct spec *spec, const struct spec_term *term, const char *pmu,
			  struct perf_event_attr *attr)
{
	u64 value;
	int error = terms_number(spec, term, &value) ?: pmu_set_field(pmu, term->key, value, attr);

	if (error == -ERANGE)
		return spec_error(spec, term->value, "too many bits for the field '%s'", term->key);
	if (error == -ENOENT && !term->value) {
		u32 type = attr->type;

		error = apply_alias(spec, pmu, term->key, attr);
		if (error == -ENOENT && find_fixed(term->key, attr)) {
			attr->type = attr->type == PERF_TYPE_RAW ? type : attr->type;
			return 0;
		}
	}
	return error == -ENOENT ? terms_refuse(spec, term, pmu) : error;
}

/* Adds an event of @pmu: @alias if it is not NULL, changed by the terms of @spec. */
static int add_pmu_event(const struct spec *spec, const char *pmu, const char *alias)
{
	struct perf_event_attr attr = { .type = pmu_type(pmu) };
	int error = alias ? apply_alias(spec, pmu, alias, &attr) : 0;
	char cpus[CPU_LIST_MAX];
	enum pmu_reach reach = pmu_read_cpus(pmu, cpus);
	BUF(name, SPEC_MAX + 1);
	struct event *event;

	for (unsigned int i = 0; !error && i < spec->nr_terms; i++)
		error = apply_pmu_term(spec, &spec->terms[i], pmu, &attr);
	if (error)
		return error;
	if (alias)
		buf_printf(&name, "%s/%s/", pmu, alias);
	else
		buf_add(&name, spec->text, spec->length);
	event = add_profile_event(name.text, name.length, &attr);
	if (!event)
		return -ENOSPC;
	if (reach == PMU_EVERY_CPU)
		return 0;
	event->cpu_wide = reach == PMU_SHARED;
	event->cpus = plan_keep(cpus, strcspn(cpus, "\n"));
	return event->cpus ? 0 : -ENOSPC;
}

struct search {
	const struct spec *spec;
	struct suggestion suggestion;
};

static int offer_pmu(void *suggestion, const char *pmu)
{
	suggestion_offer(suggestion, pmu);
	return 0;
}

/* An alias that several PMUs have gives an event on each: their encodings may differ. */
static int add_if_matching(void *context, const struct named_event *event)
{
	struct search *search = context;
	const struct spec *spec = search->spec;
	struct perf_event_attr attr;

	suggestion_offer(&search->suggestion, event->name);
	if (!glob_matches_any_case(spec->name, event->name))
		return 0;
	if (event->pmu)
		return find_fixed(event->name, &attr) ?
			       0 :
			       add_pmu_event(spec, event->pmu, event->name);
	if (spec->nr_terms)
		return terms_refuse(spec, spec->terms, NULL);
	/* A glob means the events that this machine has. */
	if (attr_probe(&event->attr, false))
		return 0;
	return add_profile_event(event->name, strlen(event->name), &event->attr) ? 0 : -ENOSPC;
}

int resolve_name(const struct spec *spec)
{
	struct search search = { spec, { .wanted = spec->name } };
	bool has_slash = spec->text[spec->head_length] == '/';
	struct perf_event_attr attr = { 0 };
	unsigned int before = plan.nr_events;
	int error;

	if (has_slash && pmu_type(spec->name) >= 0)
		return add_pmu_event(spec, spec->name, NULL);
	if (find_fixed(spec->name, &attr)) {
		if (spec->nr_terms)
			return terms_refuse(spec, spec->terms, NULL);
		return add_profile_event(spec->text, spec->length, &attr) ? 0 : -ENOSPC;
	}
	error = resolve_each(add_if_matching, &search);
	/* Without sysfs there are just no aliases. */
	if (error && error != -ENOENT)
		return error;
	if (plan.nr_events > before)
		return 0;
	if (has_slash)
		pmu_each(offer_pmu, &search.suggestion);
	return spec_unknown(spec, spec->name, has_slash ? "event or PMU" : "event",
			    &search.suggestion);
}

int resolve_breakpoint(const struct spec *spec)
{
	static const char letters[] = BREAKPOINT_ACCESS;
	struct perf_event_attr attr = { .type = PERF_TYPE_BREAKPOINT, .sample_period = 1 };
	const char *at = spec->name;

	if (!scan_number(&at, 0, &attr.bp_addr) ||
	    (scan_literal(&at, "/") && !scan_number(&at, 0, &attr.bp_len)) || *at)
		return spec_error(spec, at, "expected mem:ADDRESS[/LENGTH][:rwx], with numbers");
	for (at = spec->detail ?: ""; *at; at++) {
		if (!strchr(letters, *at))
			return spec_error(spec, at, "expected an access: r, w or x");
		attr.bp_type |= 1u << (strchr(letters, *at) - letters);
	}
	if (!attr.bp_type)
		attr.bp_type = BREAKPOINT_READ_WRITE;
	/* x86 insists on a word for an instruction, and Arm corrects the length itself. */
	if (!attr.bp_len)
		attr.bp_len = attr.bp_type == BREAKPOINT_EXECUTE ? arch_kernel()->word_size :
								   BREAKPOINT_DATA_LENGTH;
	return add_profile_event(spec->text, spec->length, &attr) ? 0 : -ENOSPC;
}
