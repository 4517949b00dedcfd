// SPDX-License-Identifier: MIT
/* mote stop, status, snapshot and mark: each is one request to a running recorder. */
#include <poll.h>
#include <string.h>
#include <unistd.h>

#include "cmd/commands.h"
#include "cmd/common/channel_search.h"
#include "core/lib/buf.h"
#include "core/lib/message.h"
#include "drivers/kernel/proc/proc.h"

#define NAP_MS 20

static const char *name;
static u32 user = NO_USER;

static const struct option_entry options[] = {
	OPTION(STRING, "", "name", "NAME", &name, "the recorder, if its config file names it"),
	OPTION(UINT, NEWER, "user", "UID", &user, "the user who started it, if not root or you"),
	OPTION_END,
};

static bool nap(int fd)
{
	return poll(&(struct pollfd){ fd, POLLIN, 0 }, 1, NAP_MS) > 0;
}

static int no_answer(void)
{
	return fail(ETIMEDOUT, "the recorder gave no answer\nthe kernel log may say why");
}

/* A stop or a snapshot waits for as long as the recorder lives. */
static int ask(const struct channel_search *found, char kind, const char *text,
	       struct packet *answer)
{
	bool patient = kind == ASK_STOP || kind == ASK_SNAPSHOT, gone = false;
	int error = -EAGAIN;

	for (int waited = 0; patient || waited < CHANNEL_PATIENCE_MS; waited += NAP_MS) {
		if (error == -EAGAIN)
			error = channel_send(found->fd, NULL, kind, text);
		if (nap(found->fd) && channel_receive(found->fd, answer) &&
		    answer->sender.uid == found->owner)
			return answer->kind == ANSWER_DONE ? 0 : fail(EPERM, "%pL", answer->text);
		if (gone)
			break;
		gone = !error && channel_is_gone(found);
		gone |= error && error != -EAGAIN;
	}
	return no_answer();
}

static void show(const struct packet *answer)
{
	for (const char *line = answer->text; *line;) {
		int length = (int)strcspn(line, "\n");

		print("%.*s\n", length, line);
		line += length + (line[length] == '\n');
	}
}

/* Of several recorders in the foreground, a command means the one that it runs under. */
static int find_foreground(struct channel_search *search)
{
	struct proc_stat task = { .ppid = getppid() };
	BUF(own, CHANNEL_NAME_MAX);
	int error;

	search->name = own.text;
	do {
		buf_cut(&own, 0);
		buf_printf(&own, OTHER_FOREGROUND_NAME, task.ppid);
		error = channel_search(search);
	} while (error && proc_read_stat(task.ppid, task.ppid, &task));
	search->name = FOREGROUND_NAME;
	error = error ? channel_search(search) : 0;
	if (error != -ETIMEDOUT && !(error && search->stranger != NO_USER))
		return error;
	/* A stranger has that name, so even the first recorder has one with its pid. */
	search->separator = '-';
	return channel_search(search);
}

/* Takes the @error of the search. Returns -ECONNREFUSED, silently, if there was no recorder. */
static int deliver(const struct channel_search *found, int error, char kind, const char *text)
{
	struct packet answer = { 0 };

	if (error == -ETIMEDOUT)
		return no_answer();
	if (error)
		return error == -ECONNREFUSED ?
			       error :
			       fail(-error, "cannot make a socket: %m\nit needs CONFIG_UNIX");
	error = ask(found, kind, text, &answer);
	if (error)
		return error;
	show(&answer);
	/* The name is free only once the recorder has exited, and a start may follow at once. */
	while (kind == ASK_STOP && !channel_is_gone(found))
		poll(NULL, 0, NAP_MS);
	return 0;
}

/* A mark or a snapshot is for the daemon and for a recorder in the foreground alike. */
static int request(char kind, const char *text)
{
	struct channel_search named = { name ?: DAEMON_NAME, .user = user, .own_fd = -1 };
	struct channel_search foreground = { .user = user, .own_fd = -1, .stranger = NO_USER };
	int result = deliver(&named, channel_search(&named), kind, text);
	u32 stranger;

	if (!name && (kind == ASK_MARK || kind == ASK_SNAPSHOT)) {
		int error = deliver(&foreground, find_foreground(&foreground), kind, text);

		if (result && error != -ECONNREFUSED)
			result = error;
	}
	if (result != -ECONNREFUSED)
		return result;
	stranger = min(named.stranger, foreground.stranger);
	if (stranger != NO_USER)
		return fail(ESRCH,
			    "no recorder is running, unless it is that of user %u\n"
			    "start one with 'mote start', or trust that user with --user %u",
			    stranger, stranger);
	return fail(ESRCH, "no recorder is running\nstart one with 'mote start'");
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
