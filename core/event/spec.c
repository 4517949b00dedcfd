// SPDX-License-Identifier: MIT
/*
 * The parser works on a copy of each event's text, which it cuts into words by writing NULs over
 * the punctuation. A word so keeps its offset, and an error can point at it in what was typed.
 */
#include <string.h>

#include "core/event/names.h"
#include "core/event/spec.h"

#define BLANKS	    " \t\r\n"
#define MAX_PRECISE 3

/* In the order of enum spec_kind, from SPEC_BREAKPOINT on. */
static const char prefixes[] = "mem kprobe kretprobe uprobe uretprobe usdt";

static bool are_modifiers(const char *text)
{
	return !text[strspn(text, SPEC_MODIFIERS)];
}

/* The length of the BPF object's path that @text starts with, or 0. */
static size_t object_length(const char *text)
{
	size_t limit = strcspn(text, ",=:{}");

	for (size_t end = 2; end <= limit; end++)
		if (!memcmp(text + end - 2, ".o", 2) && (end == limit || text[end] == '/'))
			return end;
	return 0;
}

/* The kind that a prefix such as "mem:" gives @text, else SPEC_NAME. */
static enum spec_kind prefix_kind(const char *text)
{
	size_t length = strcspn(text, ":");
	int number = text[length] ? words_find(prefixes, text, length) : -ENOENT;

	return number < 0 ? SPEC_NAME : SPEC_BREAKPOINT + number;
}

/* Where the slashes that belong to the head end: after that, one opens the terms. */
static size_t skip_head_slashes(const char *text)
{
	enum spec_kind kind = prefix_kind(text);
	size_t at = strcspn(text, ":") + 1;

	if (spec_is_user_probe(kind))
		return at + strcspn(text + at, ":,");
	if (kind != SPEC_BREAKPOINT)
		return object_length(text);
	at += strcspn(text + at, "/:,}");
	return at + (text[at] == '/' && text[at + 1] >= '0' && text[at + 1] <= '9');
}

/* The length of the event that @text starts with. */
static size_t event_length(const char *text)
{
	bool in_terms = false, in_quotes = false;
	size_t at;

	for (at = skip_head_slashes(text); text[at]; at++) {
		if (in_terms && text[at] == '\'')
			in_quotes = !in_quotes;
		else if (!in_quotes && text[at] == '/')
			in_terms = !in_terms;
		else if (!in_terms && strchr(",{}", text[at]))
			break;
	}
	while (at && strchr(BLANKS, text[at - 1]))
		at--;
	return at;
}

static char *trim(char *word)
{
	char *end;

	word += strspn(word, BLANKS);
	for (end = word + strlen(word); end > word && strchr(BLANKS, end[-1]); end--)
		end[-1] = '\0';
	return word;
}

/* Ends @word at its first @separator. Returns what follows, or NULL if there is none. */
static char *cut(char *word, char separator)
{
	char *at = word ? strchr(word, separator) : NULL;

	if (!at)
		return NULL;
	*at = '\0';
	return at + 1;
}

/* Reports an error at @place in the list as typed, whichever event that is in. */
static int list_error(struct spec *spec, const char *place, const char *problem)
{
	spec->text = place;
	return spec_error(spec, spec->words, "%s", problem);
}

/* Takes modifiers while there are any, and returns their number. */
static size_t take_modifiers(struct spec *spec, const char *text)
{
	static const char letters[] = SPEC_MODIFIERS;
	size_t length = strspn(text, letters);

	for (size_t i = 0; i < length; i++) {
		if (text[i] == 'p')
			spec->precise++;
		else
			spec->modifiers |= 1u << (strchr(letters, text[i]) - letters);
	}
	return length;
}

static int parse_modifiers(struct spec *spec, const char *text)
{
	size_t length = take_modifiers(spec, text);

	if (text[length] || !length)
		return spec_error(spec, text + length,
				  "expected a modifier: one of " SPEC_MODIFIERS);
	return 0;
}

/* @text follows the opening slash. Afterwards @rest follows the closing one. */
static int parse_terms(struct spec *spec, char *text, char **rest)
{
	for (char end = ','; end == ',';) {
		char *key = text, *value = NULL;

		text += strcspn(text, "=,/");
		if (*text == '=') {
			*text++ = '\0';
			value = text + strspn(text, BLANKS);
			text = *value == '\'' ? cut(++value, '\'') : value;
			if (!text)
				return spec_error(spec, value - 1, "this quote is not closed");
			text += value[-1] == '\'' ? strspn(text, BLANKS) : strcspn(text, ",/");
		}
		end = *text;
		if (end != ',' && end != '/')
			return spec_error(spec, text, "expected a '/' to close the terms");
		*text++ = '\0';
		key = trim(key);
		if (!*key && value)
			return spec_error(spec, key, "expected the name of a term");
		if (!*key)
			continue;
		if (spec->nr_terms == SPEC_MAX_TERMS)
			return spec_error(spec, key, "more than %d terms", SPEC_MAX_TERMS);
		spec->terms[spec->nr_terms++] = (struct spec_term){ key,
								    value ? trim(value) : NULL };
	}
	*rest = text + (*text == ':');
	return 0;
}

/* Cuts the head at its colons. Returns the modifiers that end it, or NULL. */
static char *parse_head(struct spec *spec, char *head)
{
	enum spec_kind kind = prefix_kind(head);
	char *name = kind == SPEC_NAME ? head : cut(head, ':');
	char *rest = cut(name, ':');

	if (kind == SPEC_NAME && object_length(head))
		kind = SPEC_OBJECT;
	else if (kind == SPEC_NAME && rest && !are_modifiers(rest))
		kind = SPEC_TRACEPOINT;
	spec->kind = kind;
	spec->name = name;
	if (kind == SPEC_TRACEPOINT || spec_is_user_probe(kind) ||
	    (kind == SPEC_BREAKPOINT && rest && !are_modifiers(rest))) {
		spec->detail = rest;
		if (kind == SPEC_USDT && rest && strchr(rest, ':'))
			rest = strchr(rest, ':') + 1;
		rest = cut(rest, ':');
	}
	return rest;
}

static int check_place(const struct spec *spec)
{
	const char *place = spec->detail ?: spec->name + strlen(spec->name);

	if (spec->kind == SPEC_USDT && !strchr(place, ':'))
		return spec_error(spec, place, "expected usdt:PATH:PROVIDER:NAME");
	if (spec_is_user_probe(spec->kind) && (!*place || *place == '+'))
		return spec_error(spec, place, "expected a function or an offset after PATH:");
	return 0;
}

/* Parses spec->text. */
static int parse_event(struct spec *spec)
{
	char *head = spec->words, *terms, *modifiers;
	int error;

	if (spec->length > SPEC_MAX)
		return spec_error(spec, head, "this event is longer than %d bytes", SPEC_MAX);
	memcpy(head, spec->text, spec->length);
	head[spec->length] = '\0';

	terms = cut(head + skip_head_slashes(head), '/');
	spec->head_length = strlen(head);
	modifiers = parse_head(spec, head);
	if (!*spec->name)
		return spec_error(spec, spec->name, "expected an event");
	error = check_place(spec);
	if (!error && modifiers) {
		spec->head_length = modifiers - 1 - head;
		error = parse_modifiers(spec, modifiers);
	}
	if (!error && terms)
		error = parse_terms(spec, terms, &modifiers);
	if (!error && terms && *modifiers)
		error = parse_modifiers(spec, modifiers);
	if (!error && spec->precise > MAX_PRECISE)
		return spec_error(spec, head, "the most precise level is :ppp");
	return error;
}

static const char *skip_blanks(const char *text)
{
	return text + strspn(text, BLANKS);
}

/*
 * Where the events that start at @text end: at the brace that closes their group, if all is well.
 */
static const char *group_end(const char *text)
{
	do {
		text = skip_blanks(text + 1);
		text = skip_blanks(text + event_length(text));
	} while (*text == ',');
	return text;
}

int spec_each(const char *list, int (*visit)(void *context, struct spec *spec), void *context)
{
	const char *at = list, *brace = NULL, *after_group = NULL;
	struct spec spec;
	int error;

	do {
		at = skip_blanks(at);
		spec = (struct spec){ .list = list, .opens_group = !brace && *at == '{' };
		if (spec.opens_group) {
			brace = group_end(at);
			if (*brace != '}')
				return list_error(&spec, brace,
						  "expected a '}' to close the group");
			at = skip_blanks(at + 1);
		}
		if (brace) {
			spec.in_group = true;
			after_group = brace + 1 + (brace[1] == ':');
			after_group += take_modifiers(&spec, after_group);
		}
		spec.text = at;
		spec.length = event_length(at);
		at = skip_blanks(at + spec.length);
		if (at == brace) {
			at = skip_blanks(after_group);
			brace = NULL;
		}
		if (*at && *at != ',')
			return list_error(&spec, at, "expected a comma, or the end of the events");
		error = parse_event(&spec) ?: visit(context, &spec);
	} while (!error && *at++);
	return error;
}
