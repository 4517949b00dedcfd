// SPDX-License-Identifier: MIT
/* The triggers on an application's spans. A span fires once at most. */
#include "core/lib/buf.h"
#include "core/lib/glob.h"
#include "core/loop/trigger.h"

#define REASON_MAX (SPAN_NAME_MAX + 128)

static void check(struct triggers *triggers, struct open_span *span, u64 now, u64 grace,
		  bool has_ended)
{
	u64 lasted = now - min(span->start, now);

	for_each_trigger(trigger, triggers) {
		BUF(reason, REASON_MAX);

		if (trigger->kind != TRIGGER_SPAN || span->has_fired ||
		    lasted <= trigger->limit + grace || !glob_matches(trigger->pattern, span->name))
			continue;
		span->has_fired = true;
		buf_puts(&reason, "span:");
		buf_puts(&reason, span->name);
		buf_printf(&reason, " took %llu.%03llu ms%s (task %u)", lasted / NSEC_PER_MSEC,
			   lasted % NSEC_PER_MSEC / NSEC_PER_USEC,
			   has_ended ? "" : " and had not ended", span->tid);
		triggers->fire(triggers->context, trigger->name, reason.text, lasted);
	}
}

static void check_ended(void *triggers, struct open_span *span, u64 end, bool is_whole)
{
	check(triggers, span, end, 0, is_whole);
}

static bool watches_spans(struct triggers *triggers)
{
	for_each_trigger(trigger, triggers)
		if (trigger->kind == TRIGGER_SPAN)
			return true;
	return false;
}

void triggers_watch_spans(struct triggers *triggers, const struct record *record)
{
	if (watches_spans(triggers))
		open_spans_observe(&triggers->spans, record, check_ended, triggers);
}

bool triggers_watch_open_spans(struct triggers *triggers, u64 now, u64 grace)
{
	for (unsigned int i = 0; i < triggers->spans.count; i++)
		check(triggers, &triggers->spans.table[i], now, grace, false);
	return watches_spans(triggers);
}
