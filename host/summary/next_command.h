/* SPDX-License-Identifier: MIT */
/* The commands that findings offer, quoted for a shell. They last as long as the findings. */
#pragma once

#include "host/summary/findings.h"

/* mote-host WORDS FILE */
const char *next_command(struct findings *findings, const char *words);
/* The options that select a period: dates if the device knew them. */
const char *next_period(struct findings *findings, struct moment first, struct moment last);
/* The log around @line; of the samples, only those of @pid unless it is NULL. */
const char *next_log(struct findings *findings, const struct log_line *line, const char *pid);
/* Each end of a program. */
const char *next_ends(struct findings *findings, const char *comm);
/* A column of all subjects with this one's name, through the whole file. */
const char *next_vitals(struct findings *findings, const struct subject *subject, u32 column);
/* Where the CPU time of @pid, or of all if it is 0, went. NULL if nothing was sampled. */
const char *next_profile(struct findings *findings, struct moment first, struct moment last,
			 u32 pid);
/* The registers and the stack of a crash, with the places of symbols that summary was given. */
const char *next_crash(struct findings *findings, u32 recording, u32 pid);
/* Why an incident's span of this printable name was late, with those places too. */
const char *next_why(struct findings *findings, const char *span, u32 incident);
/* Likewise, what held up a thread in the time that @lasted until @end. */
const char *next_why_task(struct findings *findings, u32 tid, struct moment end, u64 lasted);
