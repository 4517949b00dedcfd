/* SPDX-License-Identifier: MIT */
/* mote send: a copy of a ring, to any sink. */
#include <fcntl.h>
#include <signal.h>

#include "cmd/commands.h"
#include "cmd/common/pipeline.h"
#include "core/lib/message.h"
#include "drivers/sink/ring/copy.h"
#include "drivers/sink/sinks.h"

static void restore_and_die(int number)
{
	serial_sink.close(false);
	raise(number);
}

/* A copy takes minutes over a UART, and must not leave the port raw if it is interrupted. */
static void guard_port(void)
{
	struct sigaction action = { .sa_handler = restore_and_die, .sa_flags = SA_RESETHAND };

	sigaction(SIGINT, &action, NULL);
	sigaction(SIGTERM, &action, NULL);
	sigaction(SIGHUP, &action, NULL);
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

	ring_survey(medium, &state);
	if (!state.is_ring)
		return fail(EINVAL, "'%s' is not a ring", medium->name);
	/* With a source in RAM, --size was about that. */
	if (medium->kind == MEDIUM_MEMORY)
		sink_settings.size = 0;
	sent = state.newest.recording ? ring_copy(medium, &state, &sink_settings) : 0;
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
	if (IS_ENABLED(CONFIG_SINK_SERIAL))
		guard_port();
	error = medium_open(&medium, argv[0], O_RDONLY, sink_settings.size);
	if (error)
		return error;
	error = check_not_same(&medium, sink_settings.path);
	if (!error)
		error = send_ring(&medium);
	medium_close(&medium);
	return error;
}

const struct command send_command = {
	.name = "send",
	.usage = "RING",
	.summary = "stream a copy of a ring, even one being written",
	.options = OPTION_TABLES(sink_options),
	.run = run_send,
};
