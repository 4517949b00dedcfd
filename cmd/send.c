/* SPDX-License-Identifier: MIT */
/* mote send: a copy of a ring, to any sink. */
#include <fcntl.h>
#include <signal.h>
#include <string.h>
#include <sys/auxv.h>
#include <unistd.h>

#include "cmd/commands.h"
#include "cmd/common/recording.h"
#include "core/lib/message.h"
#include "drivers/sink/ring/ring_copy.h"
#include "drivers/sink/ring/ring_piece.h"
#include "drivers/sink/sinks.h"

static union sink_storage storage;
static const char *since;

static void restore_and_die(int number)
{
	port_restore(&storage.serial.port);
	signal(number, SIG_DFL);
	raise(number);
}

/*
 * A copy takes minutes over a UART, and must not leave the port raw if it is interrupted. A second
 * signal waits until the port is restored.
 */
static void guard_port(void)
{
	struct sigaction action = { .sa_handler = restore_and_die };

	sigfillset(&action.sa_mask);
	sigaction(SIGINT, &action, NULL);
	sigaction(SIGTERM, &action, NULL);
	sigaction(SIGHUP, &action, NULL);
}

static int open_sink(const struct sink_settings *settings, struct sink **sink)
{
	if (IS_ENABLED(CONFIG_SINK_SERIAL) && sink_is_serial(settings))
		guard_port();
	return sink_open(&storage, settings, sink);
}

static int copy_to_sink(const struct medium *medium, const struct ring_state *state)
{
	struct sink_settings settings = sink_settings;
	struct sink *sink;

	/* With a source in RAM, --size was about that. */
	if (medium->kind == MEDIUM_MEMORY)
		settings.size = 0;
	ring_copy_settings(medium, state, &settings);
	return open_sink(&settings, &sink) ?: ring_copy(medium, state, sink);
}

/* The kernel gives each program 16 random bytes, of which the first half guards its stack. */
static void pick_series(struct send_cursor *cursor)
{
	memcpy(cursor->series, (const u8 *)getauxval(AT_RANDOM) + 8, sizeof(cursor->series));
}

static int send_piece(const struct medium *medium, const struct ring_state *state)
{
	struct send_cursor cursor;
	BUF(line, CURSOR_TEXT_MAX + 1);
	struct sink *sink;
	int error;

	if (!cursor_parse(&cursor, since))
		return misuse("the cursor '%.*s' is cut short or changed\n"
			      "get it from 'mote-host cursor', or give 0 to send all",
			      (int)CURSOR_TEXT_MAX, since);
	if (!sink_is_stream(&sink_settings))
		return misuse("--since gives a stream, and '%s' would be a ring\n"
			      "leave out -o, and send standard output to the file with >",
			      sink_settings.path);
	if (!cursor.series[0] && !cursor.series[1])
		pick_series(&cursor);
	error = open_sink(&sink_settings, &sink);
	if (error)
		return error;
	error = ring_send_piece(medium, state, sink, &cursor);
	sink->close(sink, false);
	cursor_format(&line, &cursor);
	buf_putc(&line, '\n');
	return error ?: write_all(STDERR_FILENO, line.text, line.length);
}

static int check_not_same(const struct medium *medium, const char *path)
{
	struct stat from, to;

	if (!fstat(medium->fd, &from) && !stat(path, &to) && from.st_dev == to.st_dev &&
	    from.st_ino == to.st_ino)
		return misuse("cannot send '%s' to itself", path);
	return 0;
}

static int send_ring(const struct medium *medium)
{
	struct ring_state state;
	int sent;

	ring_scan(medium, &state);
	if (!state.is_ring)
		return fail(EINVAL, "'%s' is not a ring", medium->name);
	if (IS_ENABLED(CONFIG_SEND_SINCE) && since)
		return send_piece(medium, &state);
	sent = state.newest.recording || state.has_tiers ? copy_to_sink(medium, &state) : 0;
	if (!sent)
		return fail(ENODATA, "the ring '%s' holds no recording", medium->name);
	return min(sent, 0);
}

static int run_send(int argc, char **argv)
{
	struct medium medium;
	int error;

	if (argc != 1)
		return misuse("name one ring to send");
	if (!sink_settings.path)
		sink_settings.path = "-";
	error = medium_open(&medium, argv[0], O_RDONLY, sink_settings.size);
	if (error)
		return error;
	error = check_not_same(&medium, sink_settings.path);
	if (!error)
		error = send_ring(&medium);
	medium_close(&medium);
	return error;
}

static const struct option_entry own_options[] = {
	OPTION_IF(SEND_SINCE, STRING, NEWER, "since", "CURSOR", &since,
		  "only what is new (0: all); the next cursor ends stderr"),
	OPTION_END,
};

const struct command send_command = {
	.name = "send",
	.usage = "RING",
	.summary = "stream a copy of a ring, even one being written",
	.options = OPTION_TABLES(own_options, sink_options),
	.run = run_send,
};
