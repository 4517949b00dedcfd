// SPDX-License-Identifier: MIT
#include "host/symbols/debuginfod.h"

#include <dlfcn.h>
#include <stdlib.h>
#include <unistd.h>

#include "core/lib/message.h"

/* Loaded on demand, as elfutils does: it brings in curl and TLS, which would slow every start. */
#define LIBRARY "libdebuginfod.so.1"

/* An @id_size of 0 says that the id is in hex. Returns a descriptor or a negative errno. */
typedef int find_fn(void *client, const char *id, int id_size, char **path);

static find_fn *find[2];

static void *start_client(void)
{
	const char *urls = getenv("DEBUGINFOD_URLS");
	void *(*begin)(void);
	void *library;

	if (!urls || !*urls)
		return NULL;
	library = dlopen(LIBRARY, RTLD_LAZY);
	if (!library) {
		say("DEBUGINFOD_URLS is set, but " LIBRARY " is missing\ninstall libdebuginfod1");
		return NULL;
	}
	begin = dlsym(library, "debuginfod_begin");
	find[DEBUGINFOD_DEBUG_DATA] = dlsym(library, "debuginfod_find_debuginfo");
	find[DEBUGINFOD_EXECUTABLE] = dlsym(library, "debuginfod_find_executable");
	return begin();
}

char *debuginfod_fetch(enum debuginfod_file file, const char *build_id)
{
	static unsigned int queries;
	static void *client;
	char *path = NULL;
	int fd;

	if (!queries++)
		client = start_client();
	if (!client || queries > DEBUGINFOD_QUERIES_MAX)
		return NULL;
	fd = find[file](client, build_id, 0, &path);
	if (fd < 0)
		return NULL;
	close(fd);
	return path;
}
