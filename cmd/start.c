// SPDX-License-Identifier: MIT
/* mote start: a recorder in the background, as the config file describes it. */
#include "cmd/commands.h"
#include "cmd/common/daemon.h"
#include "cmd/common/on_incident.h"
#include "cmd/common/recording.h"
#include "cmd/common/triggers.h"
#include "core/lib/message.h"
#include "drivers/plan.h"

static const char *path = DEFAULT_CONFIG;
static bool only_check, in_foreground;

static const struct option_entry options[] = {
	OPTION(STRING, "c", "config", "FILE", &path, "the config file (" DEFAULT_CONFIG ")"),
	OPTION(FLAG, "", "check", "", &only_check, "only check it, and print it as understood"),
	OPTION(FLAG, NEWER, "foreground", "", &in_foreground,
	       "do not fork, as procd and runit want"),
	OPTION_END,
};

static int check(void)
{
	int error = daemon_check_config();

	plan.recording = true;
	error = error ?: recording_check();
	if (IS_ENABLED(CONFIG_TRIGGERS) && !error)
		error = triggers_check();
	if (IS_ENABLED(CONFIG_ON_INCIDENT) && !error)
		error = on_incident_check();
	if (!error && daemon_config.path != path)
		print("# from %s\n", daemon_config.path);
	for (unsigned int i = 0; !error && i < daemon_config.nr_settings; i++)
		print("%s = %s\n", daemon_config.settings[i].key,
		      daemon_config.settings[i].value ?: "yes");
	return error;
}

static int start(int argc, char **argv)
{
	int error = argc ? misuse("unexpected word '%s'\nname a file with -c", argv[0]) :
			   daemon_read_config(path);

	if (error)
		return error;
	if (only_check)
		return check();
	return in_foreground ? daemon_run() : daemon_spawn(daemon_apply_config, -1);
}

const struct command start_command = {
	.name = "start",
	.usage = "",
	.summary = "record in the background, as a config file says",
	.options = OPTION_TABLES(options),
	.run = start,
};
