// SPDX-License-Identifier: MIT
#include "cmd/common/config.h"

#include <string.h>
#include <strings.h>

#include "core/lib/buf.h"
#include "core/lib/message.h"
#include "core/lib/scan.h"
#include "drivers/kernel/file.h"
#include "os/stderr.h"

#define BOM	       "\xef\xbb\xbf"
#define NO_BREAK_SPACE "\xc2\xa0"

/* Makes messages start with the place, until it is called with no line. */
static void point_at(const struct config *config, unsigned int line, const char *key)
{
	static char place[PATH_LIMIT];
	struct buf buf = buf_init(place, sizeof(place));

	buf.verbatim = true;
	buf_printf(&buf, "%s:%u%s%s", config->path, line, key ? ": " : "", key ? key : "");
	messages.where = line ? place : NULL;
}

static bool is_blank(char c)
{
	return c == ' ' || c == '\t';
}

static char *trim(char *start, char *end)
{
	while (start < end && is_blank(*start))
		start++;
	while (end > start && is_blank(end[-1]))
		end--;
	*end = '\0';
	return start;
}

/* A # starts a comment after a blank and outside quotes, so a value may hold one. */
static char *without_comment(char *line, char *end)
{
	char quote = 0;

	for (char *at = line; at < end; at++) {
		if (at[0] == NO_BREAK_SPACE[0] && at[1] == NO_BREAK_SPACE[1]) {
			memmove(at, at + 1, --end - at);
			*at = ' ';
		}
		if (*at == quote)
			quote = 0;
		else if (!quote && (*at == '"' || *at == '\''))
			quote = *at;
		else if (!quote && *at == '#' && (at == line || is_blank(at[-1])))
			end = at;
	}
	return trim(line, end);
}

static char *without_quotes(char *value)
{
	char *close = *value == '"' || *value == '\'' ? strchr(value + 1, *value) : NULL;

	if (!close || close[1])
		return value;
	*close = '\0';
	return value + 1;
}

static int add_setting(struct config *config, char *line, unsigned int number)
{
	struct setting *setting = &config->settings[config->nr_settings];
	char *equals = strchrnul(line, '='), *key;

	if (config->nr_settings == SETTINGS_MAX)
		return misuse("a file has at most %d settings", SETTINGS_MAX);
	setting->value = *equals ? without_quotes(trim(equals + 1, equals + strlen(equals))) : NULL;
	key = trim(line + strspn(line, "-"), equals);
	for (char *c = key; *c; c++) {
		if (*c >= 'A' && *c <= 'Z')
			*c += 'a' - 'A';
		else if (*c == '_')
			*c = '-';
	}
	if (!*key || strpbrk(key, " \t:["))
		return misuse("cannot make sense of '%s'\nwrite KEY = VALUE, or # for a comment",
			      key);
	setting->key = key;
	setting->line = number;
	config->nr_settings++;
	return 0;
}

int config_split(struct config *config, size_t size)
{
	char *next = config->text;
	int error = 0;

	next[size] = '\0';
	if (strlen(next) != size)
		return misuse("%s is not plain text; it may be UTF-16\nsave it as UTF-8",
			      config->path);
	config->nr_settings = 0;
	for (unsigned int number = 1; *next && !error; number++) {
		char *line = next, *end = line + strcspn(line, "\r\n");

		next = end + strspn(end, "\r");
		next = *next == '\n' ? next + 1 : end + (*end != '\0');
		scan_literal((const char **)&line, BOM);
		line = without_comment(line, end);
		point_at(config, number, NULL);
		if (*line && *line != ';')
			error = add_setting(config, line, number);
	}
	point_at(config, 0, NULL);
	return error;
}

int config_read(struct config *config, const char *path)
{
	int size = file_read(config->text, sizeof(config->text), "%s", path);

	config->path = path;
	if (size < 0)
		return fail(-size, "cannot read %s: %m\nwrite one, or name another with -c", path);
	if (size > (int)SETTINGS_BYTES_MAX)
		return misuse("%s is larger than %u KiB", path, SETTINGS_BYTES_MAX / KIB);
	return config_split(config, size);
}

/* 1 or 0, or -1 if @text is no such word. */
static int truth_of(const char *text)
{
	static const char words[][6] = { "no", "yes", "false", "true", "off", "on", "0", "1" };

	for (size_t i = 0; i < ARRAY_SIZE(words); i++)
		if (!strcasecmp(text, words[i]))
			return (int)(i % 2);
	return -1;
}

static int apply(const struct option_entry *option, const char *value)
{
	int truth = value ? truth_of(value) : 1;

	if (option_needs_value(option))
		return option_apply(option, value && *value ? value : NULL);
	if (truth < 0 && !option_takes_value(option))
		return misuse("bad value '%s'\ngive yes or no", value);
	if (!truth) {
		option_clear(option);
		return 0;
	}
	return option_apply(option, truth > 0 ? NULL : value);
}

/* Where only one value can count, two different ones are a mistake whichever was meant. */
static int check_once(const struct config *config, const struct setting *setting)
{
	for (const struct setting *other = config->settings; other < setting; other++)
		if (!strcmp(other->key, setting->key) &&
		    strcmp(other->value ?: "", setting->value ?: "") != 0)
			return misuse("line %u has already set it\nremove one of them",
				      other->line);
	return 0;
}

static int refuse_key(const char *key, option_tables tables, option_tables others)
{
	struct suggestion suggestion = { .wanted = key };
	BUF(guess, 2 * SUGGESTION_MAX);

	option_suggest(others, &suggestion);
	option_suggest(tables, &suggestion);
	if (suggestion.best[0])
		buf_printf(&guess, "; did you mean '%s'?", suggestion.best);
	return misuse("unknown key%s\n"
		      "the keys are mode, name, init, override, wait-for-mount "
		      "and the long options in 'mote MODE --help'",
		      guess.text);
}

int config_apply(const struct config *config, option_tables tables, option_tables others)
{
	const struct setting *setting = config->settings, *end = setting + config->nr_settings;
	int error = 0;

	for (; setting < end && !error; setting++) {
		const struct option_entry *option = option_find(tables, setting->key);

		point_at(config, setting->line, setting->key);
		if (option && !option_repeats(option))
			error = check_once(config, setting);
		if (option)
			error = error ?: apply(option, setting->value);
		else if (others && !option_find(others, setting->key))
			error = refuse_key(setting->key, tables, others);
	}
	point_at(config, 0, NULL);
	return error;
}
