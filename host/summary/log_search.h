/* SPDX-License-Identifier: MIT */
/* For detectors: lines of the kernel log that match a pattern, and the reports that they open. */
#pragma once

#include "host/summary/findings.h"

struct log_pattern {
	const char *hint; /* a fixed part of the pattern, which is quicker to look for */
	const char *regex;
};

struct log_match {
	struct findings *findings;
	struct log_line *line;
	GMatchInfo *groups;
	const GArray *log; /* that the line is in */
};

typedef void log_take_fn(void *context, const struct log_match *match);

/* Gives each line that matches one of @patterns, oldest first. They end with a NULL hint. */
void log_search(struct findings *findings, const struct log_pattern *patterns, log_take_fn *take,
		void *context);
/* The same in other lines than the evidence's. */
void log_search_in(struct findings *findings, GArray *log, const struct log_pattern *patterns,
		   log_take_fn *take, void *context);
/* What the group (?<NAME>...) matched, or NULL. It lasts as long as the findings. */
const char *log_group(const struct log_match *match, const char *name);

/* A report is the lines that the kernel wrote in one go, from the match on. This is its last. */
const struct log_line *log_report_end(const struct log_match *match);
/* Keeps the report's lines from being findings of their own. */
void log_explain(const struct log_match *match);
/* The first group of @regex in the first line of the report that has it, or NULL. */
const char *log_find_in_report(const struct log_match *match, const char *regex);
/* For that: the task in the heading of a dump of registers. */
#define LOG_COMM " Comm: (.+?) (?:Not tainted|Tainted|Kdump)"

/* @text with a # for each word that is a number, so that repeats are equal. */
const char *log_shape(struct findings *findings, const char *text);
