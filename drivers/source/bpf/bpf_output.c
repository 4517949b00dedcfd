// SPDX-License-Identifier: MIT
/* bpf-output events, and the maps through which programs reach them. This part needs no libbpf. */
#include <linux/bpf.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "core/lib/buf.h"
#include "core/lib/message.h"
#include "core/lib/scan.h"
#include "drivers/kernel/file.h"
#include "drivers/plan.h"
#include "drivers/source/bpf/bpf.h"
#include "drivers/source/perf/kinds.h"
#include "drivers/source/sources.h"

#define FDINFO_MAX 512

struct connection {
	const struct event *event;
	int map_fd;
};

static struct connection connections[BPF_MAPS_MAX];
static unsigned int nr_connections;

/* A program's output goes to the event in the slot of the CPU that it runs on. */
static int fill_slots(const struct event *event, int cpu, int fd)
{
	for (unsigned int i = 0; i < nr_connections; i++) {
		union bpf_attr update;

		memset(&update, 0, sizeof(update));
		update.map_fd = connections[i].map_fd;
		update.key = (uintptr_t)&cpu;
		update.value = (uintptr_t)&fd;
		if (connections[i].event == event &&
		    syscall(SYS_bpf, BPF_MAP_UPDATE_ELEM, &update, sizeof(update)))
			return fail(errno,
				    "cannot connect '%s' to its map on CPU %d: %m\n"
				    "the map needs an entry for each CPU",
				    event->name, cpu);
	}
	return 0;
}

static int connect_event(const struct event *event, int map_fd)
{
	if (nr_connections == ARRAY_SIZE(connections))
		return misuse("at most %d BPF maps can be connected", BPF_MAPS_MAX);
	connections[nr_connections++] = (struct connection){ event, map_fd };
	return 0;
}

int bpf_output_connect(const char *event_name, int map_fd)
{
	for_each_event(event)
		if (event->opened == fill_slots && !strcmp(event->name, event_name))
			return connect_event(event, map_fd);
	return misuse("there is no bpf-output event named '%s'\nadd -e bpf-output/name=%s/",
		      event_name, event_name);
}

struct event *bpf_output_new(const char *name)
{
	struct event *event = plan_add_event(name, strlen(name));

	if (!event)
		return NULL;
	event->attr.type = PERF_TYPE_SOFTWARE;
	event->attr.config = PERF_COUNT_SW_BPF_OUTPUT;
	event->attr.sample_period = 1;
	event->attr.sample_type = PERF_SAMPLE_RAW | PERF_SAMPLE_TIME | PERF_SAMPLE_CPU |
				  PERF_SAMPLE_PERIOD;
	event->own = EVENT_OWN_PERIOD;
	/* A map refuses an inherited event, and one bound to a task would miss its children. */
	event->cpu_wide = true;
	event->targets_only = true;
	event->opened = fill_slots;
	return event;
}

/* A line of /proc/mounts starts with the source, the place and the type. */
static int take_bpf_mount(void *path, const char *line)
{
	size_t length;

	scan_word(&line);
	length = scan_word(&line);
	if (strncmp(line, " bpf ", strlen(" bpf ")))
		return 0;
	buf_add(path, line - length, length);
	buf_putc(path, '/');
	return 1;
}

/* Writing descriptors into any other kind of map would destroy its owner's data. */
static bool is_event_array(int fd)
{
	char info[FDINFO_MAX];
	BUF(wanted, sizeof("map_type:\t99\n"));

	buf_printf(&wanted, "map_type:\t%d\n", BPF_MAP_TYPE_PERF_EVENT_ARRAY);
	return file_read(info, sizeof(info), "/proc/self/fdinfo/%d", fd) > 0 &&
	       strstr(info, wanted.text);
}

static int connect_pinned(const struct event *event, const char *name)
{
	union bpf_attr get;
	BUF(path, PATH_LIMIT);
	int fd;

	if (name[0] != '/' && file_each_line(take_bpf_mount, &path, "/proc/mounts") <= 0)
		return fail(ENOENT,
			    "cannot find the map '%s': the BPF file system is not mounted\n"
			    "mount -t bpf bpf /sys/fs/bpf; it needs CONFIG_BPF_SYSCALL",
			    name);
	buf_puts(&path, name);
	memset(&get, 0, sizeof(get));
	get.pathname = (uintptr_t)path.text;
	fd = syscall(SYS_bpf, BPF_OBJ_GET, &get, sizeof(get));
	if (fd < 0)
		return fail(errno, "cannot open the pinned map '%s': %m", path.text);
	if (!is_event_array(fd))
		return misuse("'%s' is not a map of type PERF_EVENT_ARRAY", path.text);
	return connect_event(event, fd);
}

int bpf_output_add_event(const struct spec *spec)
{
	struct event *event = bpf_output_new(spec->name);
	int error = event ? 0 : -ENOSPC;

	for (const struct spec_term *term = spec->terms;
	     !error && term < spec->terms + spec->nr_terms; term++) {
		if (strcmp(term->key, "pinned") || !term->value)
			return spec_error(spec, term->key, "bpf-output takes name= and pinned=MAP");
		error = connect_pinned(event, term->value);
	}
	return error;
}

static bool is_connected(const struct event *event)
{
	for (unsigned int i = 0; i < nr_connections; i++)
		if (connections[i].event == event)
			return true;
	return false;
}

/* It runs before perf_source opens the events. */
static int open_source(struct loop *loop)
{
	int error = IS_ENABLED(CONFIG_BPF) ? bpf_objects_open() : 0;

	for_each_event(event) {
		if (error || event->opened != fill_slots)
			continue;
		if (!is_connected(event))
			return misuse("no map leads to '%s'\nadd pinned=MAP to it%s", event->name,
				      IS_ENABLED(CONFIG_BPF) ?
					      ", or add -e FILE.o/map:MAP.event=NAME/" :
					      "");
		/* A program's every word counts, whatever the event's terms say. */
		event->attr.freq = false;
		event->attr.sample_period = 1;
	}
	return error;
}

static void close_source(void)
{
	if (IS_ENABLED(CONFIG_BPF))
		bpf_objects_close();
}

const struct source bpf_source = {
	.open = open_source,
	.close = close_source,
};
