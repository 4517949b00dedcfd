// SPDX-License-Identifier: MIT
/*
 * The host, behind the decoder: notes, crashes, formats, spans and the lines of the kernel's log,
 * as each view takes them. The first byte picks a command, and records follow from the eighth on. A
 * sample's first word is the index of its event, and all else has only a time as its trailer.
 */
#include <assert.h>
#include <glib.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

#include "core/event/event.h"
#include "host/perfdata/stream_writer.h"
#include "host/registry.h"
#include "os/stderr.h"

#define NR_EVENTS 8
#define ATTR_SIZE 64
#define SYSROOT	  " --sysroot tests/fuzz/entries"

DECLARE_REGISTRY(host_commands);

/* An option stays set, so each command has the same ones in every line. */
static const char *const lines[] = {
	"info --json",
	"dump",
	"ends",
	"vitals",
	"script" SYSROOT,
	"summary --all" SYSROOT,
	"report" SYSROOT,
	"trace" SYSROOT,
	"why --pid 7" SYSROOT,
	"timeline -o -" SYSROOT,
	"flamegraph -o -" SYSROOT,
	"export -o - --format perfetto" SYSROOT,
	"export -o - --format perf" SYSROOT,
	"export -o - --format pprof" SYSROOT,
	"export -o - --format openmetrics" SYSROOT,
	"export -o - --format trace.dat" SYSROOT,
};

/* A command leaves much to the end of its process. */
const char *__asan_default_options(void)
{
	return "detect_leaks=0";
}

static void put(struct stream *stream, struct layout *layouts, struct perf_event_header *header)
{
	const struct note *note = (const void *)(header + 1);
	const struct layout *layout = &synthesized_layout;
	struct perf_event_attr attr = {};
	u32 type = header->type;
	struct record record;

	if (type == PERF_RECORD_SAMPLE)
		layout = &layouts[note->a % NR_EVENTS];
	if (type == NOTE_EVENT && header->size > sizeof(*header) + sizeof(*note) + ATTR_SIZE) {
		memcpy(&attr, note->data, ATTR_SIZE);
		layout_init(&layouts[note->a % NR_EVENTS], &attr, note->a % NR_EVENTS);
	}
	/* The parser takes a note for opaque, and would not find its trailer. */
	if (type >= NOTE_EVENT)
		header->type = PERF_RECORD_COMM;
	if (record_parse(&record, header, layout))
		return;
	record.type = type;
	stream_append(stream, &record);
}

static void write_recording(int fd, const u8 *data, size_t size)
{
	struct layout layouts[NR_EVENTS] = {};
	FILE *file = fdopen(dup(fd), "w");
	struct stream *stream = stream_open(file);
	struct perf_event_header header;

	for (size_t at = sizeof(u64); at + sizeof(header) <= size; at += header.size) {
		g_autofree void *exact = NULL;

		memcpy(&header, data + at, sizeof(header));
		if (header.size < 2 * sizeof(u64) || header.size > size - at)
			break;
		exact = g_memdup2(data + at, header.size);
		put(stream, layouts, exact);
	}
	stream_close(stream);
	fclose(file);
}

static void run(const char *line, int fd)
{
	g_autofree char *text = g_strdup_printf("mote-host %s /proc/self/fd/%d", line, fd);
	g_autoptr(GPtrArray) commands = g_ptr_array_new();
	g_auto(GStrv) words = g_strsplit(text, " ", 0);
	g_autofree char **argv = g_memdup2(words, (g_strv_length(words) + 1) * sizeof(*words));
	const struct command *command;

	for_each_registered(host_commands, command)
		g_ptr_array_add(commands, (void *)command);
	g_ptr_array_add(commands, NULL);
	/* 2 would be a mistake in the line. */
	assert(command_main("mote-host", (const struct command *const *)commands->pdata, argv) < 2);
}

int LLVMFuzzerInitialize(int *argc, char ***argv)
{
	messages.fd = -1;
	unsetenv("DEBUGINFOD_URLS");
	g_log_set_always_fatal(G_LOG_LEVEL_CRITICAL);
	return !freopen("/dev/null", "w", stdout);
}

int LLVMFuzzerTestOneInput(const u8 *data, size_t size)
{
	int fd = memfd_create("recording", 0);

	write_recording(fd, data, size);
	run(lines[size ? data[0] % ARRAY_SIZE(lines) : 0], fd);
	close(fd);
	return 0;
}
