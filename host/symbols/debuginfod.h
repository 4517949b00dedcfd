/* SPDX-License-Identifier: MIT */
/* Files from the debuginfod servers in DEBUGINFOD_URLS. Without that variable nothing is asked. */
#pragma once

/* The most build ids that one run asks for, so that a recording cannot flood a server. */
#define DEBUGINFOD_QUERIES_MAX 1024

enum debuginfod_file {
	DEBUGINFOD_DEBUG_DATA,
	DEBUGINFOD_EXECUTABLE
};

/* The path of the file in the client's cache, for the caller to free; or NULL. */
char *debuginfod_fetch(enum debuginfod_file file, const char *build_id);
