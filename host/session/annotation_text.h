/* SPDX-License-Identifier: MIT */
/* Annotations as sentences, for 'info', 'script' and the warnings that end every view. */
#pragma once

#include "host/session/session.h"

/* As annotation_read(), at the session's time, and with a text that is printable and interned. */
bool annotation_of(const struct session *session, const struct record *record,
		   struct annotation *annotation);
/* During a replay: the thread that wrote @record, if that is a mark and it says so; else NULL. */
const struct task *mark_writer(struct session *session, const struct record *record);

static inline bool annotation_is_in(const struct annotation *annotation, struct period period)
{
	return annotation->time <= period.last &&
	       max(annotation->time, annotation->until) >= period.first;
}

/* Appends what follows annotation_name(). */
void annotation_describe(const struct annotation *annotation, GString *text);
