/* SPDX-License-Identifier: MIT */
/*
 * Option tables. One table feeds the parser, --help, the config file and, through --help, the
 * manual pages and shell completion of both programs.
 *
 * A command lists several tables, and the first entry with a letter or name wins: so a command's
 * own table can give a shared letter another meaning. A long name may be cut to any unambiguous
 * prefix. Values are not copied: a STRING points into argv or the config file's text.
 */
#pragma once

#include "core/lib/suggestion.h"

/* Gets the value, or NULL where there is none. Returns 0, or what misuse() or fail() gave. */
typedef int option_fn(const char *value);

struct option_entry {
	/* kind and long name, letter, argument, help: packed, since tiny builds count bytes */
	const char *text;
	const void *target;
};

/*
 * @kind	what @target points at
 * FLAG		bool
 * UINT		u32
 * NUMBER	u64
 * SIZE		u64 bytes
 * TIME		u64 nanoseconds; a bare number is seconds
 * MSEC		u64 nanoseconds; a bare number is milliseconds
 * STRING	const char *
 * CALL		option_fn
 *
 * @letter or @name may be "". @argument names the value in --help: "" if there is none, and in
 * brackets if it is optional, in which case it must be attached (-Iax, --intr-regs=ax).
 */
#define OPTION(kind, letter, name, argument, target, help)                                   \
	{                                                                                    \
		OPTION_TEXT(kind, letter, name, argument, help), OPTION_TARGET(kind, target) \
	}

/* An option that needs CONFIG_@symbol. Without it, using the option names the symbol. */
#define OPTION_IF(symbol, kind, letter, name, argument, target, help)                           \
	{                                                                                       \
		IS_ENABLED(CONFIG_##symbol) ? OPTION_TEXT(kind, letter, name, argument, help) : \
					      OPTION_TEXT(MISSING, letter, name, #symbol, ""),  \
			IS_ENABLED(CONFIG_##symbol) ? OPTION_TARGET(kind, target) : NULL        \
	}

/*
 * In place of a letter, for an option that is not in the first release. Scripts may cut names
 * short, so a prefix that also fits an older option still means that one.
 */
#define NEWER "+"

#define OPTION_END         \
	{                  \
		NULL, NULL \
	}

#define OPTION_TEXT(kind, letter, name, argument, help) \
	OPTION_KIND_##kind name "\0" letter "\0" argument "\0" help
/* The conditional makes the compiler check the target's type. */
#define OPTION_TARGET(kind, target) (const void *)(1 ? (target) : (OPTION_TYPE_##kind *)0)

#define OPTION_KIND_FLAG    "f"
#define OPTION_KIND_UINT    "u"
#define OPTION_KIND_NUMBER  "n"
#define OPTION_KIND_SIZE    "z"
#define OPTION_KIND_TIME    "t"
#define OPTION_KIND_MSEC    "m"
#define OPTION_KIND_STRING  "s"
#define OPTION_KIND_CALL    "c"
#define OPTION_KIND_MISSING "-"

#define OPTION_TYPE_FLAG   bool
#define OPTION_TYPE_UINT   u32
#define OPTION_TYPE_NUMBER u64
#define OPTION_TYPE_SIZE   u64
#define OPTION_TYPE_TIME   u64
#define OPTION_TYPE_MSEC   u64
#define OPTION_TYPE_STRING const char *
#define OPTION_TYPE_CALL   option_fn

/* A NULL-terminated list of tables, each ended by OPTION_END. */
typedef const struct option_entry *const *option_tables;

#define OPTION_TABLES(...) ((const struct option_entry *const[]){ __VA_ARGS__, NULL })

/*
 * Applies the options in @argv, and moves the other words to its front, NULL-terminated. With
 * @stop_at_word the first such word ends the options, as it starts a command. Returns the number
 * of words, or a negative error after a message.
 */
int options_parse(option_tables tables, char **argv, bool stop_at_word);

/* The entry with exactly this long name, or NULL. */
const struct option_entry *option_find(option_tables tables, const char *name);
/* Offers every long name. */
void option_suggest(option_tables tables, struct suggestion *suggestion);
bool option_takes_value(const struct option_entry *option);
bool option_needs_value(const struct option_entry *option);
/* Whether giving it again may add to what it did, and not replace it. */
bool option_repeats(const struct option_entry *option);
/* Switches a flag off. Any other kind is left as it is. */
void option_clear(const struct option_entry *option);
int option_apply(const struct option_entry *option, const char *value);

void options_print_help(option_tables tables);
