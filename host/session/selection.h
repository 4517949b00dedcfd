/* SPDX-License-Identifier: MIT */
/*
 * The part of a file that the user asks for: which of its recordings, and which period of each.
 * Without any option that is all of the newest. A path may be "-". Functions return 0 or a reported
 * error, as they do if the file has nothing of what is asked for.
 */
#pragma once

#include "core/lib/option.h"
#include "host/session/session.h"

/* --recording --since --until --incident -v */
extern const struct option_entry session_options[];

/* The two dates alone, for a command that always reads every recording. */
option_fn selection_set_since, selection_set_until;

/* As the value of --recording. */
struct recording_choice {
	enum {
		CHOOSE_DEFAULT,
		CHOOSE_NUMBER,
		CHOOSE_BACK,
		CHOOSE_ALL
	} kind;
	u32 number;
};

int recording_choice_parse(struct recording_choice *choice, const char *option, const char *text);

/* Whether --since, --until or --incident was given. */
bool selection_has_period(void);
/* Whether the options may select several recordings of one file. */
bool selection_is_plural(void);
/* What --since and --until admit. */
struct period selection_dates(void);

/* The session is closed afterwards, unless session_hold() keeps it. */
typedef int session_fn(void *context, struct session *session);

/*
 * Gives each selected recording, oldest first, until @take returns an error. @paths is one of the
 * lists of group_piece_files().
 */
int sessions_each(char *const *paths, session_fn *take, void *context);
/* The same for all of what @choice names, whatever the options say. */
int sessions_chosen(const char *path, struct recording_choice choice, session_fn *take,
		    void *context);
/* sessions_each() for a subcommand's words, which must be one path, or one device's pieces. */
int sessions_of_argument(int argc, char **argv, session_fn *take, void *context);
/* The same, for one path or more. */
int sessions_of_arguments(int argc, char **argv, session_fn *take, void *context);

/* For views that print one recording after another: a line that says which follows, if in doubt. */
void session_print_heading(const struct session *session);
