/* SPDX-License-Identifier: MIT */
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "core/lib/message.h"
#include "drivers/sink/pace.h"
#include "drivers/sink/ring/medium.h"
#include "drivers/sink/sinks.h"

#define PMSG_PATH "/dev/pmsg"

static bool is_pmsg(const char *path)
{
	return !strncmp(path, PMSG_PATH, strlen(PMSG_PATH));
}

bool sink_is_ram(const char *path)
{
	return is_pmsg(path) || !strncmp(path, MEMORY_DEVICE, strlen(MEMORY_DEVICE));
}

/* NULL after a message. */
static const struct sink *choose(const struct sink_settings *settings)
{
	const char *path = settings->path;
	struct stat status;

	if (!IS_ENABLED(CONFIG_SINK_RAM) && sink_is_ram(path)) {
		not_built(path, "SINK_RAM");
		return NULL;
	}
	if (IS_ENABLED(CONFIG_SINK_RAM) && is_pmsg(path))
		return &pmsg_sink;
	if (strcmp(path, "-") != 0) {
		if (stat(path, &status) || medium_kind(path, &status) != MEDIUM_NONE)
			return &ring_sink;
		if (S_ISCHR(status.st_mode) && IS_ENABLED(CONFIG_SINK_SERIAL))
			return &serial_sink;
	}
	if (IS_ENABLED(CONFIG_SINK_SERIAL) && (settings->armor || settings->baud))
		return &serial_sink;
	return &stream_sink;
}

/* An option that would do nothing is more likely a mistyped path than a harmless extra. */
static int check_options(const struct sink_settings *settings, const struct sink *sink)
{
	/* As a stream it would be written from physical address 0 on. */
	if (IS_ENABLED(CONFIG_SINK_RAM) && !strcmp(settings->path, MEMORY_DEVICE))
		return misuse("name the region too, as in " MEMORY_PREFIX "0x10000000");
	if (IS_ENABLED(CONFIG_SINK_SERIAL) && sink != &serial_sink &&
	    (settings->armor || settings->baud || settings->rtscts))
		return misuse("--baud, --rtscts and --armor are for a serial link, and '%s' %s",
			      settings->path,
			      access(settings->path, F_OK) ? "does not exist" : "is none");
	if (IS_ENABLED(CONFIG_SINK_RAM) && settings->save && sink != &pmsg_sink &&
	    medium_kind(settings->path, NULL) != MEDIUM_MEMORY)
		return misuse("--save is for a ring in RAM, and '%s' is none", settings->path);
	return 0;
}

int sink_open(const struct sink_settings *settings, struct sink_traits *traits,
	      const struct sink **sink)
{
	int error;

	*sink = choose(settings);
	if (!*sink)
		return -ENOSYS;
	error = check_options(settings, *sink);
	if (!error)
		error = (*sink)->open(settings, traits);
	if (!error)
		pace_start(traits, settings->max_write_rate);
	return error;
}
