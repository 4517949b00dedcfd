/* SPDX-License-Identifier: MIT */
/*
 * mote-host capture: saves what a serial link brings, byte for byte and as it arrives, so that an
 * interruption loses nothing. It decodes only to show how the link is doing.
 */
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/signalfd.h>
#include <sys/stat.h>
#include <unistd.h>

#include "core/lib/message.h"
#include "host/input/assembly.h"
#include "host/registry.h"
#include "host/session/record_reader.h"
#include "os/clock.h"
#include "os/port.h"

#define STATUS_INTERVAL_MS 1000
#define CLEAR_LINE	   "\r\033[K"

struct tally {
	struct reader *reader;
	struct block_header last;
	u64 bytes, blocks, samples, lost, gaps;
	u64 shown_bytes, shown_at;
};

static struct port port;
static const char *output;
static bool append;

static int count_record(void *context, struct record *record)
{
	struct tally *tally = context;
	size_t size;
	const struct note *note = note_of(record, &size);

	if (note && record->type == NOTE_LOSS && note->b == LOSS_DAMAGE)
		tally->gaps++;
	else if (record_is_sample(record))
		tally->samples++;
	else
		tally->lost += record_lost_count(record);
	return 0;
}

static void count_block(void *context, const struct found *found)
{
	struct tally *tally = context;
	const struct block_header *header = &found->header;
	bool continues = tally->reader && recording_continues(&tally->last, header);
	struct input_block block = {
		.payload = found->payload,
		.offset = found->offset,
		.sequence = header->sequence,
		.size = header->size,
		.version = header->version,
		.flags = header->flags,
		.gap = header->sequence != (continues ? tally->last.sequence + 1 : 0),
	};

	tally->blocks++;
	/* The logbook repeats what the detail has, and incidents are meant to have gaps between. */
	if (!block_has_records(header) || block_tier(header->flags) == BLOCK_LOGBOOK)
		return;
	if (header->flags & BLOCK_SEGMENT && (header->flags | tally->last.flags) & BLOCK_PINNED)
		block.gap = false;
	if (tally->reader && !continues) {
		reader_finish(tally->reader, 0);
		reader_free(tally->reader);
	}
	if (!continues)
		tally->reader = reader_new(count_record, tally);
	tally->last = *header;
	reader_feed(tally->reader, &block);
}

static char *describe(const struct tally *tally)
{
	return g_strdup_printf("%llu samples, %llu lost, %llu gaps, %llu bytes", tally->samples,
			       tally->lost, tally->gaps, tally->bytes);
}

static void show_status(struct tally *tally)
{
	u64 now = clock_read(CLOCK_MONOTONIC);
	g_autofree char *text = NULL;

	if (now - tally->shown_at < STATUS_INTERVAL_MS * NSEC_PER_MSEC || !isatty(STDERR_FILENO))
		return;
	text = describe(tally);
	fprintf(stderr, CLEAR_LINE "%llu bytes/s, %s",
		(tally->bytes - tally->shown_bytes) * NSEC_PER_SEC / (now - tally->shown_at), text);
	tally->shown_bytes = tally->bytes;
	tally->shown_at = now;
}

/* A descriptor that is readable once the user wants to stop. */
static int watch_signals(void)
{
	sigset_t signals;

	sigemptyset(&signals);
	sigaddset(&signals, SIGINT);
	sigaddset(&signals, SIGTERM);
	sigaddset(&signals, SIGHUP);
	sigprocmask(SIG_BLOCK, &signals, NULL);
	/* A closed pipe must not end the program before the port is restored. */
	signal(SIGPIPE, SIG_IGN);
	return signalfd(-1, &signals, SFD_CLOEXEC);
}

static int receive(int from, int to, int stop, struct scanner *scanner, struct tally *tally)
{
	struct pollfd watched[] = { { from, POLLIN }, { stop, POLLIN } };
	u8 bytes[16 * KIB];

	for (; !watched[1].revents; show_status(tally)) {
		ssize_t size;
		int error;

		if (poll(watched, ARRAY_SIZE(watched), STATUS_INTERVAL_MS) <= 0 ||
		    !watched[0].revents)
			continue;
		size = read(from, bytes, sizeof(bytes));
		/* A terminal that is unplugged or hung up gives either of these. */
		if (!size || (size < 0 && errno == EIO && (watched[0].revents & POLLHUP)))
			break;
		if (size < 0 && errno == EAGAIN)
			continue;
		if (size < 0)
			return fail(errno, "cannot receive: %m");
		error = write_all(to, bytes, size);
		if (error == -EPIPE)
			return error;
		if (error)
			return fail(-error, "cannot write to '%s': %m", output);
		tally->bytes += size;
		scanner_feed(scanner, bytes, size);
	}
	return 0;
}

static int capture(int from, int to, int stop)
{
	struct tally tally = { .shown_at = clock_read(CLOCK_MONOTONIC) };
	struct scanner *scanner = scanner_new(count_block, &tally);
	int error = receive(from, to, stop, scanner, &tally);
	struct scan_summary summary;
	g_autofree char *text = NULL;

	scanner_finish(scanner, &summary);
	if (tally.reader) {
		reader_finish(tally.reader, 0);
		reader_free(tally.reader);
	}
	if (isatty(STDERR_FILENO))
		fputs(CLEAR_LINE, stderr);
	text = describe(&tally);
	if (error != -EPIPE)
		say("%s", text);
	if (!error && !tally.blocks)
		return fail(ENODATA, "no recording arrived\n"
				     "check the wiring, and that both ends have the same --baud");
	return error;
}

/* What a device sent once it will not send again, so an earlier capture is never replaced. */
static int open_output(void)
{
	struct stat status;
	int fd;

	if (!strcmp(output, "-"))
		return STDOUT_FILENO;
	if (!append && !stat(output, &status) && S_ISREG(status.st_mode) && status.st_size)
		return fail(EEXIST, "'%s' is not empty\nremove it, or add --append", output);
	fd = open(output, O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, S_IRUSR | S_IWUSR);
	return fd < 0 ? fail(errno, "cannot create '%s': %m", output) : fd;
}

static int run_capture(int argc, char **argv)
{
	bool is_port;
	int error, stop;

	if (argc > 1 || !output)
		return misuse("name one serial port, and a file with -o");
	port.path = argc ? argv[0] : "-";
	port.fd = link_open(port.path, O_RDONLY);
	if (port.fd < 0)
		return port.fd;
	is_port = isatty(port.fd);
	/* Raw mode on the user's own terminal would leave no way to press Ctrl-C. */
	if (is_port && tcgetsid(port.fd) == getsid(0))
		return misuse("name a serial port, or pipe a recording in");

	stop = watch_signals();
	error = is_port ? port_setup(&port) : 0;
	if (error)
		return error;
	error = open_output();
	if (error >= 0)
		error = capture(port.fd, error, stop);
	port_restore(&port);
	if (error == -EPIPE) {
		signal(SIGPIPE, SIG_DFL);
		raise(SIGPIPE);
	}
	return error;
}

static const struct option_entry capture_options[] = {
	OPTION(STRING, "o", "output", "FILE", &output, "where to save it, or - for stdout"),
	OPTION(FLAG, "", "append", "", &append, "add to a file that holds earlier captures"),
	OPTION(UINT, "", "baud", "N", &port.baud, "speed of the serial link"),
	OPTION(FLAG, "", "rtscts", "", &port.rtscts, "use hardware flow control"),
	OPTION_END,
};

static const struct command capture_command = {
	.name = "capture",
	.usage = "[PORT]",
	.summary = "receive a recording from a serial port or standard input",
	.options = OPTION_TABLES(capture_options),
	.run = run_capture,
};

HOST_COMMAND(capture_command);
