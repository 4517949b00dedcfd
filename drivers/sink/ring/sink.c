/* SPDX-License-Identifier: MIT */
/* The ring as a sink: the user's options, and what becomes of a file if recording never begins. */
#include <fcntl.h>
#include <string.h>
#include <unistd.h>

#include "core/lib/message.h"
#include "core/lib/scan.h"
#include "drivers/sink/pace.h"
#include "drivers/sink/ring/copy.h"
#include "drivers/sink/ring/ring.h"
#include "drivers/sink/sinks.h"

static struct medium medium;
static struct ring ring;
static bool created, was_empty;

static void ring_sink_close(bool discard)
{
	/* The lock is held to the end, so no other mote has begun to use the file. */
	if (discard && was_empty && (created ? unlink(medium.name) : ftruncate(medium.fd, 0)))
		say("'%s' is left behind: %m", medium.name);
	medium_close(&medium);
}

/* Saving opens this very sink for a while, so the ring in RAM gets a medium of its own. */
static int save_memory(const struct sink_settings *settings)
{
	struct medium memory;
	int saved = medium_open(&memory, settings->path, O_RDWR, settings->size);

	if (saved)
		return saved;
	saved = ring_save(&memory, settings->save);
	/* What is saved must not be saved again by the next start. */
	if (saved > 0)
		saved = ring_format(&ring, &memory);
	medium_close(&memory);
	return saved;
}

/* Directly in /dev: below it there are real file systems, such as /dev/shm. */
static bool is_device_path(const char *path)
{
	return scan_literal(&path, "/dev/") && !strchr(path, '/');
}

static int open_ring(const struct sink_settings *settings, u32 *recording)
{
	int error;

	created = medium_kind(settings->path, NULL) == MEDIUM_FILE && access(settings->path, F_OK);
	/* A device that has not appeared must not become a file in the RAM behind /dev. */
	if (created && is_device_path(settings->path))
		return fail(ENODEV, "there is no device '%s'", settings->path);
	error = medium_open(&medium, settings->path, O_RDWR | (created ? O_CREAT | O_EXCL : 0),
			    settings->size);
	if (error)
		return error;

	was_empty = medium.kind == MEDIUM_FILE && !medium.size;

	if (IS_ENABLED(CONFIG_RING_DEVICE) && medium.kind != MEDIUM_FILE) {
		medium.size -= medium.size % medium.write_unit;
		error = ring_open_device(&ring, &medium, settings->format_device, recording);
	} else {
		error = ring_open_file(&ring, &medium,
				       settings->size ? settings->size : RING_SIZE_DEFAULT,
				       recording);
	}
	if (error)
		ring_sink_close(true);
	return error;
}

static int ring_sink_open(const struct sink_settings *settings, struct sink_traits *traits)
{
	u64 size = settings->size;
	int error = 0;

	if (size && (size < RING_SIZE_MIN || size > RING_SIZE_MAX))
		return misuse("--size must be from 64K to 1024G");
	if (IS_ENABLED(CONFIG_SINK_RAM) && settings->save)
		error = save_memory(settings);
	if (!error)
		error = open_ring(settings, &traits->recording);
	if (error)
		return error;

	if (size && size - size % FILE_WRITE_UNIT != medium.size)
		say("ignoring --size: the ring '%s' already has %llu bytes", medium.name,
		    medium.size);
	ring_describe(medium.size, traits);
	traits->write_unit = medium.write_unit;
	traits->block_flags = BLOCK_RING;
	if (IS_ENABLED(CONFIG_SINK_RAM) && medium.kind == MEDIUM_MEMORY)
		traits->flush_time = RAM_FLUSH_TIME;
	return 0;
}

/* Wear is the way that the ring travels, so padding and skipped ends of erase units count. */
static int ring_sink_write(const struct block *block, size_t size)
{
	u64 before = ring.travelled;
	int error;

	pace_wait();
	error = ring_write(&ring, block, size);
	pace_spend(ring.travelled - before);
	return error;
}

static int ring_sink_flush(void)
{
	u64 before = ring.travelled;
	int error = ring_flush(&ring);

	pace_spend(ring.travelled - before);
	return error;
}

const struct sink ring_sink = {
	.open = ring_sink_open,
	.write = ring_sink_write,
	.flush = ring_sink_flush,
	.close = ring_sink_close,
};
