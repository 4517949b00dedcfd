/* SPDX-License-Identifier: MIT */
#include <fcntl.h>
#include <string.h>
#include <unistd.h>

#include "core/block/position.h"
#include "core/lib/message.h"
#include "host/input/assembly.h"
#include "host/input/pieces.h"

#define READ_SIZE	   (64 * KIB)
#define PERF_MAGIC	   "PERFILE2"
#define PERF_MAGIC_SWAPPED "2ELIFREP"
#define HEAD_RING_SIZE_AT  8

struct container {
	struct input input;
	unsigned int holds;
	char *name;
	/* Copies, so that a ring which is being written cannot change them after the check. */
	GStringChunk *payloads;
	struct input_block *blocks;
	GArray *recordings;
	struct scanner *scanner;
	struct log log;
	u64 ring_size; /* from the head of a slot, which only the ring itself has */
	char start[sizeof(PERF_MAGIC)];
};

static void keep(void *context, const struct found *found)
{
	struct container *container = context;
	struct found copy = *found;

	copy.payload = (const u8 *)g_string_chunk_insert_len(
		container->payloads, (const char *)found->payload, found->header.size);
	g_array_append_val(container->log.blocks, copy);
	if (block_tier(found->header.flags) == BLOCK_RING_STATE &&
	    found->header.sequence == RING_SLOT_HEAD &&
	    found->header.size >= HEAD_RING_SIZE_AT + sizeof(u64))
		container->ring_size = load_le(found->payload + HEAD_RING_SIZE_AT, sizeof(u64));
}

static struct container *container_new(const char *name)
{
	struct container *container = g_new0(struct container, 1);

	container->input.name = container->name = g_strdup(name);
	container->payloads = g_string_chunk_new(READ_SIZE);
	container->recordings = g_array_new(false, false, sizeof(struct input_recording));
	container->log.blocks = g_array_new(false, false, sizeof(struct found));
	container->scanner = scanner_new(keep, container);
	return container;
}

static int feed(struct container *container, const void *bytes, size_t size)
{
	struct input *input = &container->input;

	if (input->size < strlen(PERF_MAGIC) && size)
		memcpy(container->start + input->size, bytes,
		       min(size, strlen(PERF_MAGIC) - input->size));
	/* At once: a stack copy in it may well hold some of mote's blocks. */
	if (!strcmp(container->start, PERF_MAGIC) || !strcmp(container->start, PERF_MAGIC_SWAPPED))
		return fail(EINVAL, "'%s' is a perf.data file\nconvert it with 'mote-host import'",
			    input->name);
	if (container->log.blocks->len > INPUT_BLOCKS_MAX)
		return fail(EFBIG, "'%s' has more than %u blocks", input->name, INPUT_BLOCKS_MAX);
	scanner_feed(container->scanner, bytes, size);
	input->size += size;
	return 0;
}

static int refuse_version(const char *name, unsigned int version)
{
	return fail(EPROTONOSUPPORT,
		    "'%s' has format version %u, and this mote-host reads up to version %u\n"
		    "use a newer mote-host",
		    name, version, FORMAT_VERSION);
}

static int refuse_empty(const struct container *container, const struct scan_summary *summary)
{
	const char *name = container->name;

	if (summary->bad_header_version > FORMAT_VERSION)
		return refuse_version(name, summary->bad_header_version);
	if (summary->bad_header_version)
		return fail(EBADMSG,
			    "'%s' is a recording, but no block of it is whole\n"
			    "if it came through a terminal, set that to raw or record with --armor",
			    name);
	if (container->log.ring)
		return fail(ENODATA, "the ring '%s' holds no recording yet", name);
	return fail(EINVAL, "'%s' is %s", name, summary->size ? "not a mote recording" : "empty");
}

/* Tiers lie one after the other, so what is left may look whole. A broken piece is sent again. */
static bool is_cut_short(const struct container *container, const struct scan_summary *summary)
{
	const struct block_header *last = &summary->tail.bad_header;

	if (container->ring_size)
		return summary->size < container->ring_size;
	return container->log.has_tiers && !container->log.has_pieces && last->sync &&
	       summary->tail.size < block_size(last);
}

static int assemble(struct container *container, const struct scan_summary *summary)
{
	if (summary->newer_version)
		return refuse_version(container->name, summary->newer_version);
	log_order(&container->log, summary);
	container->input.is_cut_short = is_cut_short(container, summary);
	if (container->input.is_cut_short)
		say("'%s' is cut short, so any part of its time may be missing\n"
		    "copy the ring again",
		    container->name);
	if (!container->log.blocks->len)
		return refuse_empty(container, summary);

	container->blocks = g_new(struct input_block, container->log.blocks->len);
	recordings_from_log(&container->log, container->blocks, container->recordings);
	container->input.recordings = (struct input_recording *)container->recordings->data;
	container->input.nr_recordings = container->recordings->len;
	return 0;
}

static int finish(struct container *container, int error, struct input **input)
{
	struct scan_summary summary;

	scanner_finish(container->scanner, &summary);
	if (!error)
		error = assemble(container, &summary);
	g_array_unref(container->log.blocks);
	*input = error ? NULL : &container->input;
	if (error)
		input_close(&container->input);
	return error;
}

static const char *name_of(const char *path)
{
	return strcmp(path, "-") != 0 ? path : "standard input";
}

static int feed_descriptor(struct container *container, int fd, const char *name)
{
	g_autofree u8 *bytes = g_malloc(READ_SIZE);
	ssize_t size;
	int error = 0;

	if (isatty(fd))
		return misuse("'%s' is a terminal\nreceive a recording with 'mote-host capture'",
			      name);
	while (!error && (size = read(fd, bytes, READ_SIZE))) {
		if (size > 0)
			error = feed(container, bytes, size);
		else if (errno != EINTR)
			error = fail(errno, "cannot read '%s': %m", name);
	}
	return error;
}

static int feed_files(struct container *container, char *const *paths)
{
	int error = 0;

	for (; *paths && !error; paths++) {
		bool named = strcmp(*paths, "-") != 0;
		int fd = named ? open(*paths, O_RDONLY | O_NOCTTY | O_CLOEXEC) : STDIN_FILENO;

		if (fd < 0)
			return fail(errno, "cannot open '%s': %m", *paths);
		error = feed_descriptor(container, fd, name_of(*paths));
		if (named)
			close(fd);
	}
	return error;
}

int input_open_all(char *const *paths, struct input **input)
{
	struct container *container = container_new(name_of(paths[0]));

	return finish(container, feed_files(container, paths), input);
}

int input_open(const char *path, struct input **input)
{
	return input_open_all((char *[]){ (char *)path, NULL }, input);
}

int input_read_cursor(char *const *paths, struct send_cursor *cursor)
{
	struct container *container = container_new(name_of(paths[0]));
	int error = feed_files(container, paths);
	struct scan_summary summary;

	scanner_finish(container->scanner, &summary);
	log_sort_by_offset(&container->log);
	if (!error && summary.newer_version)
		error = refuse_version(container->name, summary.newer_version);
	if (!error && !log_find_cursor(&container->log, cursor))
		error = fail(ENODATA,
			     "no piece of 'mote send --since' begins in '%s'\n"
			     "send again with the last cursor, or with 0",
			     container->name);
	g_array_unref(container->log.blocks);
	input_close(&container->input);
	return error;
}

int input_from_bytes(const char *name, const void *bytes, size_t size, struct input **input)
{
	struct container *container = container_new(name);

	return finish(container, feed(container, bytes, size), input);
}

struct input *input_hold(struct input *input)
{
	container_of(input, struct container, input)->holds++;
	return input;
}

void input_close(struct input *input)
{
	struct container *container;

	if (!input)
		return;
	container = container_of(input, struct container, input);
	if (container->holds--)
		return;
	for (size_t i = 0; i < input->nr_recordings; i++)
		g_free(input->recordings[i].logbook);
	g_array_unref(container->recordings);
	g_string_chunk_free(container->payloads);
	g_free(container->blocks);
	g_free(container->name);
	g_free(container);
}
