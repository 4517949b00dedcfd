/* SPDX-License-Identifier: MIT */
/* The device's subcommands, and the option tables that several of them share. */
#pragma once

#include "core/lib/command.h"

extern const struct command record_command, trace_command, ftrace_command;
extern const struct command stat_command, list_command, doctor_command, send_command;
extern const struct command start_command, stop_command, status_command;
extern const struct command snapshot_command, mark_command, top_command, core_command;

/* As process 1: starts a recorder and becomes the real init. Returns only if there is none. */
int run_as_init(char **argv);

extern const struct option_entry target_options[];   /* -a -C -p -t -D --stop-after -v */
extern const struct option_entry event_options[];    /* -e --filter -G -i */
extern const struct option_entry sample_options[];   /* -F -c -g -m and each sample field */
extern const struct option_entry sink_options[];     /* -o and all of struct sink_settings */
extern const struct option_entry recorder_options[]; /* --flush, triggers, the gate, --kmsg */
