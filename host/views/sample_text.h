/* SPDX-License-Identifier: MIT */
/* A sample's fields as " name=value", for script and dump. */
#pragma once

#include "host/session/session.h"

/* The fields that say which event, task and annotation a sample is of, and where it was taken. */
#define SAMPLE_BASICS                                                                    \
	(PERF_SAMPLE_IDENTIFIER | PERF_SAMPLE_IP | PERF_SAMPLE_TID | PERF_SAMPLE_TIME |  \
	 PERF_SAMPLE_ID | PERF_SAMPLE_STREAM_ID | PERF_SAMPLE_CPU | PERF_SAMPLE_PERIOD | \
	 PERF_SAMPLE_READ | PERF_SAMPLE_CALLCHAIN | PERF_SAMPLE_RAW | PERF_SAMPLE_STACK_USER)

/* Appends those of the PERF_SAMPLE_ @bits that @record has, in a sample or in a trailer. */
void sample_describe(const struct session *session, const struct record *record, u32 bits,
		     GString *text);
