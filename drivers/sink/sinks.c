/* SPDX-License-Identifier: MIT */
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "core/lib/message.h"
#include "drivers/sink/ring/ring_copy.h"
#include "drivers/sink/sinks.h"

#define PMSG_PATH "/dev/pmsg"

enum driver {
	DRIVER_RING,
	DRIVER_STREAM,
	DRIVER_SERIAL,
	DRIVER_PMSG,
};

static bool is_pmsg(const char *path)
{
	return !strncmp(path, PMSG_PATH, strlen(PMSG_PATH));
}

bool sink_is_ram(const char *path)
{
	return is_pmsg(path) || !strncmp(path, MEMORY_DEVICE, strlen(MEMORY_DEVICE));
}

static enum driver choose(const struct sink_settings *settings)
{
	const char *path = settings->path;
	struct stat status;

	if (IS_ENABLED(CONFIG_SINK_RAM) && is_pmsg(path))
		return DRIVER_PMSG;
	if (strcmp(path, "-") != 0) {
		if (stat(path, &status) || medium_kind(path, &status) != MEDIUM_NONE)
			return DRIVER_RING;
		if (S_ISCHR(status.st_mode) && IS_ENABLED(CONFIG_SINK_SERIAL))
			return DRIVER_SERIAL;
	}
	if (IS_ENABLED(CONFIG_SINK_SERIAL) && (settings->armor || settings->baud))
		return DRIVER_SERIAL;
	return DRIVER_STREAM;
}

bool sink_is_serial(const struct sink_settings *settings)
{
	return choose(settings) == DRIVER_SERIAL;
}

bool sink_is_stream(const struct sink_settings *settings)
{
	enum driver driver = choose(settings);

	return driver == DRIVER_STREAM || driver == DRIVER_SERIAL;
}

/* An option that would do nothing is more likely a mistyped path than a harmless extra. */
static int check_options(const struct sink_settings *settings, enum driver driver)
{
	/* As a stream it would be written from physical address 0 on. */
	if (IS_ENABLED(CONFIG_SINK_RAM) && !strcmp(settings->path, MEMORY_DEVICE))
		return misuse("name the region too, as in " MEMORY_PREFIX "0x10000000");
	if (IS_ENABLED(CONFIG_SINK_SERIAL) && driver != DRIVER_SERIAL &&
	    (settings->armor || settings->baud || settings->rtscts))
		return misuse("--baud, --rtscts and --armor are for a serial link, and '%s' %s",
			      settings->path,
			      access(settings->path, F_OK) ? "does not exist" : "is none");
	if (IS_ENABLED(CONFIG_SINK_RAM) && settings->save && driver != DRIVER_PMSG &&
	    medium_kind(settings->path, NULL) != MEDIUM_MEMORY)
		return misuse("--save is for a ring in RAM, and '%s' is none", settings->path);
	if (IS_ENABLED(CONFIG_RING_TIERS) && settings->keep && driver != DRIVER_RING)
		return misuse("--keep needs a ring, and '%s' is a stream\n"
			      "record to a file, a partition or raw flash, and 'mote send' that",
			      settings->path);
	return 0;
}

static int open_driver(union sink_storage *storage, const struct sink_settings *settings,
		       enum driver driver)
{
	int error = 0;

	if (IS_ENABLED(CONFIG_SINK_RAM) && driver == DRIVER_PMSG)
		return pmsg_open(storage, settings);
	if (IS_ENABLED(CONFIG_SINK_SERIAL) && driver == DRIVER_SERIAL)
		return serial_open(&storage->serial, settings);
	if (driver == DRIVER_STREAM)
		return stream_sink_open(&storage->stream, settings);
	if (settings->size && (settings->size < RING_SIZE_MIN || settings->size > RING_SIZE_MAX))
		return misuse("--size must be from 64K to 1024G");
	if (IS_ENABLED(CONFIG_SINK_RAM) && settings->save)
		error = ring_save_memory(&storage->ring, settings);
	return error ?: ring_sink_open(&storage->ring, settings);
}

int sink_open(union sink_storage *storage, const struct sink_settings *settings, struct sink **sink)
{
	enum driver driver = choose(settings);
	int error;

	if (!IS_ENABLED(CONFIG_SINK_RAM) && sink_is_ram(settings->path))
		return not_built(settings->path, "SINK_RAM");
	error = check_options(settings, driver) ?: open_driver(storage, settings, driver);
	if (!error)
		*sink = driver == DRIVER_RING ? &storage->ring.sink : &storage->stream.sink;
	return error;
}
