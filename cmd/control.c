// SPDX-License-Identifier: MIT
/* mote stop, status, snapshot and mark: each is one request to a running recorder. */
#include <poll.h>
#include <string.h>
#include <unistd.h>

#include "cmd/commands.h"
#include "cmd/common/channel.h"
#include "core/lib/buf.h"
#include "core/lib/message.h"

/* In milliseconds. A stop or a snapshot waits for as long as the recorder lives. */
#define PATIENCE 10000
#define NAP	 20

static const char *name;

static const struct option_entry options[] = {
	OPTION(STRING, "", "name", "NAME", &name, "the recorder, if its config file names it"),
	OPTION_END,
};

static bool nap(int fd)
{
	return poll(&(struct pollfd){ fd, POLLIN, 0 }, 1, NAP) > 0;
}

/* Returns -ECONNREFUSED, silently, if no recorder has the name. */
static int ask(int fd, const char *recorder, char kind, const char *text, struct packet *answer)
{
	bool patient = kind == ASK_STOP || kind == ASK_SNAPSHOT;
	int error = channel_connect(fd, recorder);

	if (error)
		return error;
	error = -EAGAIN;
	for (int waited = 0; patient || waited < PATIENCE; waited += NAP) {
		bool gone = channel_connect(fd, recorder);

		if (error == -EAGAIN)
			error = channel_send(fd, NULL, kind, text);
		if (nap(fd) && channel_receive(fd, answer))
			return answer->kind == ANSWER_DONE ? 0 : fail(EPERM, "%s", answer->text);
		if (gone)
			break;
	}
	return fail(ETIMEDOUT, "the recorder gave no answer\nthe kernel log may say why");
}

static void show(const struct packet *answer)
{
	for (const char *line = answer->text; *line;) {
		int length = (int)strcspn(line, "\n");

		print("%.*s\n", length, line);
		line += length + (line[length] == '\n');
	}
}

/* A mark or a snapshot is for the daemon and for a recorder in the foreground alike. */
static int request(char kind, const char *text)
{
	const char *recorders[] = { name ?: DAEMON_NAME, FOREGROUND_NAME };
	size_t count = !name && (kind == ASK_MARK || kind == ASK_SNAPSHOT) ? 2 : 1;
	int fd = channel_open(NULL), result = -ECONNREFUSED;
	struct packet answer = { 0 };

	if (fd < 0)
		return fail(-fd, "cannot make a socket: %m\nit needs CONFIG_UNIX");
	for (size_t i = 0; i < count; i++) {
		int error = ask(fd, recorders[i], kind, text, &answer);

		if (!error)
			show(&answer);
		if (result && error != -ECONNREFUSED)
			result = error;
	}
	/* The name is free only once the recorder has exited, and a start may follow at once. */
	while (!result && kind == ASK_STOP && !channel_connect(fd, recorders[0]))
		nap(fd);
	if (result == -ECONNREFUSED)
		return fail(ESRCH, "no recorder is running\nstart one with 'mote start'");
	return result;
}

static int request_plainly(char kind, char **argv)
{
	return *argv ? misuse("unexpected word '%s'", *argv) : request(kind, "");
}

static int stop(int argc, char **argv)
{
	(void)argc;
	return request_plainly(ASK_STOP, argv);
}

static int status(int argc, char **argv)
{
	(void)argc;
	return request_plainly(ASK_STATUS, argv);
}

static int snapshot(int argc, char **argv)
{
	(void)argc;
	return request_plainly(ASK_SNAPSHOT, argv);
}

static int mark(int argc, char **argv)
{
	BUF(text, CHANNEL_TEXT_MAX + 2);

	for (int i = 0; i < argc; i++) {
		buf_puts(&text, i ? " " : "");
		buf_puts(&text, argv[i]);
	}
	if (!text.length || buf_full(&text))
		return misuse("a mark takes 1 to %d bytes of text", CHANNEL_TEXT_MAX);
	return request(ASK_MARK, text.text);
}

static const struct option_entry *const tables[] = { options, NULL };

const struct command stop_command = {
	.name = "stop",
	.usage = "",
	.summary = "end the recorder, once all is written",
	.options = tables,
	.run = stop,
};

const struct command status_command = {
	.name = "status",
	.usage = "",
	.summary = "show the recorder's rate, losses and history",
	.options = tables,
	.run = status,
};

const struct command snapshot_command = {
	.name = "snapshot",
	.usage = "",
	.summary = "store the window around now, and wait until it is durable",
	.options = tables,
	.run = snapshot,
};

const struct command mark_command = {
	.name = "mark",
	.usage = "TEXT",
	.summary = "put a note on the timeline",
	.options = tables,
	.runs_command = true,
	.run = mark,
};
