// SPDX-License-Identifier: MIT
/* What the user is told about a mistake in an event: where it is, and what may have been meant. */
#include "core/event/spec.h"
#include "core/lib/buf.h"
#include "core/lib/message.h"

/* How much of a long list is shown on either side of the mistake. */
#define CONTEXT_BYTES 40

int spec_error(const struct spec *spec, const char *word, const char *format, ...)
{
	const char *place = spec->text + (word - spec->words);
	const char *shown = place - min(place - spec->list, CONTEXT_BYTES);
	BUF(problem, MESSAGE_MAX / 2);
	BUF(before, 4 * CONTEXT_BYTES + 1);
	va_list arguments;

	va_start(arguments, format);
	buf_vprintf(&problem, format, arguments);
	va_end(arguments);
	/* Escaping widens it, and the mark has to move as far. */
	buf_printf(&before, "%.*s", (int)(place - shown), shown);
	return misuse("%s\n%s%.*s\n%*s", problem.text, before.text, CONTEXT_BYTES, place,
		      (int)before.length + 1, "^");
}

int spec_unknown(const struct spec *spec, const char *word, const char *what,
		 const struct suggestion *suggestion)
{
	if (suggestion->best[0])
		return spec_error(spec, word, "unknown %s '%s'; did you mean '%s'?", what,
				  suggestion->wanted, suggestion->best);
	return spec_error(spec, word, "unknown %s '%s'", what, suggestion->wanted);
}
