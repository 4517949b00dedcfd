// SPDX-License-Identifier: MIT
/* Event strings: their syntax, and all that is then made of them without tracefs or BPF. */
#include <stdlib.h>
#include <string.h>

#include "core/event/spec.h"
#include "core/lib/message.h"
#include "drivers/kernel/sysfs/event_source.h"
#include "drivers/source/perf/open.h"
#include "drivers/source/perf/perf.h"
#include "os/stderr.h"

static void check_word(const struct spec *spec, const char *word)
{
	if (word && (word < spec->words || word + strlen(word) > spec->words + spec->length))
		abort();
}

/* Clears @resolvable for the kinds that would mount tracefs or load a file. */
static int check_spec(void *resolvable, struct spec *spec)
{
	check_word(spec, spec->name);
	check_word(spec, spec->detail);
	for (unsigned int i = 0; i < spec->nr_terms; i++) {
		check_word(spec, spec->terms[i].key);
		check_word(spec, spec->terms[i].value);
	}
	if (spec->head_length > spec->length)
		abort();
	if ((spec->kind != SPEC_NAME && spec->kind != SPEC_BREAKPOINT) ||
	    !strcmp(spec->name, "bpf-output"))
		*(bool *)resolvable = false;
	return 0;
}

int LLVMFuzzerTestOneInput(const u8 *data, size_t size)
{
	static struct event events[2 * GROUP_MAX];
	static char names[4 * KIB];
	char *list = strndup((const char *)data, size);
	bool resolvable = true;

	messages.fd = -1;
	pmu_root = "tests/unit/fixtures/pmus";
	plan = (struct plan){ .events = events,
			      .max_events = ARRAY_SIZE(events),
			      .names = names,
			      .names_left = sizeof(names) };
	if (!spec_each(list, check_spec, &resolvable) && resolvable && !perf_add_events(list))
		configure_sampling();
	free(list);
	return 0;
}
