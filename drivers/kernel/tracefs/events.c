// SPDX-License-Identifier: MIT
/* The events in tracefs, and the pools that keep their formats. */
#include <fcntl.h>
#include <string.h>
#include <unistd.h>

#include "arch/arch.h"
#include "core/lib/buf.h"
#include "core/lib/byte_order.h"
#include "core/lib/glob.h"
#include "core/lib/message.h"
#include "drivers/kernel/tracefs/tracefs.h"

#define EVENT_NAME_MAX 160
/* The fields of a format lie within this; its print fmt may go on for much longer. */
#define FORMAT_HEAD_MAX (8 * KIB)
/* Averages, with room to spare: a tracepoint has nine fields, and most names repeat. */
#define FIELDS_PER_EVENT     14
#define NAME_BYTES_PER_EVENT 64

struct format {
	struct tracepoint tracepoint;
	const char *name;
};

static struct format formats[CONFIG_MAX_EVENTS];
static unsigned int nr_formats;
static struct tracepoint_field field_pool[CONFIG_MAX_EVENTS * FIELDS_PER_EVENT];
static char name_pool[CONFIG_MAX_EVENTS * NAME_BYTES_PER_EVENT];
static struct tracepoint_store pools = {
	.fields = field_pool,
	.names = name_pool,
	.max_fields = ARRAY_SIZE(field_pool),
	.max_names = sizeof(name_pool),
};

static int open_format(const char *name)
{
	const char *colon = strchr(name, ':');

	if (!colon)
		return -ENOENT;
	return file_open(O_RDONLY,
			 TRACEFS("events/%.*s/%s/format", (int)(colon - name), name, colon + 1));
}

struct walk {
	const char *systems, *events; /* patterns */
	const char *system;	      /* the one being read */
	visit_fn *visit;
	void *context;
};

static int visit_event(void *context, const char *entry)
{
	struct walk *walk = context;
	BUF(name, EVENT_NAME_MAX);

	/* A system's folder has two files beside its events. */
	if (!glob_matches(walk->events, entry) || !strcmp(entry, "enable") ||
	    !strcmp(entry, "filter"))
		return 0;
	buf_printf(&name, "%s:%s", walk->system, entry);
	return walk->visit(walk->context, name.text);
}

static int visit_system(void *context, const char *entry)
{
	struct walk *walk = context;
	int result;

	if (!strcmp(entry, "ftrace") ? strcmp(entry, walk->systems) :
				       !glob_matches(walk->systems, entry))
		return 0;
	walk->system = entry;
	result = file_each_entry(visit_event, walk, TRACEFS("events/%s", entry));
	return result == -ENOTDIR ? 0 : result;
}

int tracefs_each_event(const char *pattern, visit_fn *visit, void *context)
{
	const char *colon = strchr(pattern, ':');
	BUF(systems, EVENT_NAME_MAX);
	struct walk walk = { .systems = systems.text, .visit = visit, .context = context };

	if (!colon)
		return 0;
	buf_add(&systems, pattern, colon - pattern);
	walk.events = colon + 1;
	return file_each_entry(visit_system, &walk, TRACEFS("events"));
}

int tracefs_parse_format(const char *name, struct tracepoint *tracepoint,
			 struct tracepoint_store *store)
{
	char text[FORMAT_HEAD_MAX];
	size_t length = 0;
	ssize_t got;
	int fd = open_format(name);

	/* From here, ENOSPC means that @store is full. */
	if (fd < 0)
		return fd == -ENOSPC ? -EIO : fd;
	while ((got = read(fd, text + length, sizeof(text) - 1 - length)) > 0)
		length += got;
	close(fd);
	text[length] = '\0';
	return tracepoint_parse(tracepoint, text, store);
}

static int load_format(struct format *format, const char *name)
{
	size_t size = strlen(name) + 1;

	if (nr_formats == ARRAY_SIZE(formats) || size > pools.max_names - pools.names_used)
		return -ENOSPC;
	format->name = memcpy(pools.names + pools.names_used, name, size);
	pools.names_used += size;
	return tracefs_parse_format(name, &format->tracepoint, &pools);
}

int tracefs_load_event(struct event *event, const char *name)
{
	struct format *format = &formats[nr_formats];
	int error = tracefs_require();

	if (error)
		return error;
	error = load_format(format, name);
	if (error == -ENOSPC)
		return misuse("no room for the format of '%s'\n"
			      "name fewer events, or raise CONFIG_MAX_EVENTS",
			      name);
	if (error)
		return fail(-error, "cannot load the format of '%s': %m", name);
	nr_formats++;
	if (CPU_IS_BIG_ENDIAN)
		tracepoint_set_long_size(&pools, arch_kernel()->word_size);
	event->attr.type = PERF_TYPE_TRACEPOINT;
	event->attr.config = format->tracepoint.id;
	event->attr.sample_type |= PERF_SAMPLE_RAW;
	event->layout.tracepoint = &format->tracepoint;
	return 0;
}

int tracefs_open_format(const struct event *event)
{
	return open_format(container_of(event->layout.tracepoint, struct format, tracepoint)->name);
}
