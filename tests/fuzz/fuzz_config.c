// SPDX-License-Identifier: MIT
/* The config file, applied to one option of each kind. */
#include <stdlib.h>
#include <string.h>

#include "cmd/common/config.h"
#include "core/lib/message.h"
#include "os/stderr.h"

static const char *output;
static u64 size, flush;
static u32 freq;
static bool kmsg;

static int check_value(const char *value)
{
	if (value && strpbrk(value, "\r\n"))
		abort();
	return 0;
}

static const struct option_entry options[] = {
	OPTION(STRING, "o", "output", "SINK", &output, ""),
	OPTION(SIZE, "", "size", "BYTES", &size, ""),
	OPTION(TIME, "", "flush", "TIME", &flush, ""),
	OPTION(UINT, "F", "freq", "HZ", &freq, ""),
	OPTION(FLAG, "", "kmsg", "", &kmsg, ""),
	OPTION(CALL, "e", "event", "EVENT", check_value, ""),
	OPTION(CALL, "", "call-graph", "[MODE]", check_value, ""),
	OPTION_END,
};

int LLVMFuzzerTestOneInput(const u8 *data, size_t length)
{
	static struct config config = { .path = "mote.conf" };

	messages.fd = -1;
	length = min(length, SETTINGS_BYTES_MAX);
	memcpy(config.text, data, length);
	output = NULL;
	if (!config_split(&config, length))
		config_apply(&config, OPTION_TABLES(options), OPTION_TABLES(options));
	return check_value(output);
}
