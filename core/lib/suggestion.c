// SPDX-License-Identifier: MIT
#include "core/lib/suggestion.h"

#include <string.h>

#include "core/lib/buf.h"
#include "core/lib/message.h"

/* Levenshtein's, blind to letter case. @b is shorter than SUGGESTION_MAX. */
static unsigned int edit_distance(const char *a, const char *b)
{
	const char case_bit = 'a' - 'A';
	unsigned int row[SUGGESTION_MAX];
	size_t length = strlen(b);

	for (size_t j = 0; j <= length; j++)
		row[j] = j;
	for (; *a; a++) {
		unsigned int diagonal = row[0]++;

		for (size_t j = 1; j <= length; j++) {
			unsigned int replaced = diagonal +
						((*a | case_bit) != (b[j - 1] | case_bit));

			diagonal = row[j];
			row[j] = min(replaced, min(row[j], row[j - 1]) + 1);
		}
	}
	return row[length];
}

void suggestion_offer(struct suggestion *suggestion, const char *name)
{
	/* A third of the letters may be wrong; two swapped ones count twice. */
	size_t limit = suggestion->best[0] ? suggestion->distance :
					     strlen(suggestion->wanted) / 3 + 2;
	size_t size = strlen(name) + 1;
	unsigned int distance;

	if (size == 1 || size > SUGGESTION_MAX)
		return;
	distance = edit_distance(suggestion->wanted, name);
	if (distance >= limit)
		return;
	suggestion->distance = distance;
	memcpy(suggestion->best, name, size);
}

int suggestion_refuse(const struct suggestion *suggestion, const char *what, const char *typed,
		      const char *prefix, const char *where)
{
	BUF(guess, 2 * SUGGESTION_MAX);

	if (suggestion->best[0])
		buf_printf(&guess, "; did you mean '%s%s'?", prefix, suggestion->best);
	return misuse("unknown %s '%s'%s\n%s lists the %ss", what, typed, guess.text, where, what);
}
