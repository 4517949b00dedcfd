// SPDX-License-Identifier: MIT
#include "cmd/common/keep.h"

#include <string.h>
#include <strings.h>
#include <unistd.h>

#include "cmd/common/recording.h"
#include "core/codec/codec.h"
#include "core/lib/message.h"
#include "core/lib/scan.h"
#include "drivers/plan.h"
#include "drivers/sink/sinks.h"

#define SHORTEST_KEEP (10 * NSEC_PER_SEC)
#define LONGEST_KEEP  (3660 * 86400 * NSEC_PER_SEC)
#define DESCRIBED_MAX 16384

/* A bare 30 would be seconds as in other options, and is meant as days. */
int keep_set_time(const char *text)
{
	if (!parse_time(text, 0, &plan.keep) || plan.keep < SHORTEST_KEEP ||
	    plan.keep > LONGEST_KEEP)
		return misuse(
			"bad value '%s' for --keep\ngive from 10s to 3660d with its unit, as in 30d",
			text);
	return 0;
}

int keep_set_detail(const char *where)
{
	plan.detail_in_ram = !strcasecmp(where, "ram");
	if (!plan.detail_in_ram && strcasecmp(where, "ring") != 0)
		return misuse("the detail cannot go to '%s'\ngive ring or ram", where);
	return 0;
}

int keep_check(void)
{
	if (!plan.keep)
		return plan.detail_in_ram ?
			       misuse("--detail ram leaves only the logbook to store\nadd --keep TIME") :
			       0;
	if (!sink_settings.path)
		return misuse("--keep needs a ring\nadd -o");
	sink_settings.keep = plan.keep;
	sink_settings.logbook_bytes = budget_least_bytes(plan.keep);
	sink_settings.detail_in_ram = plan.detail_in_ram;
	sink_settings.must_last = true;
	/* The sink checks too, but in a boot it may be opened minutes later. */
	if (sink_settings.size && medium_kind(sink_settings.path, NULL) == MEDIUM_FILE &&
	    strcmp(sink_settings.path, "-") != 0 && access(sink_settings.path, F_OK))
		return ring_check_logbook(&sink_settings, sink_settings.size, 0, false);
	return 0;
}

struct logbook *keep_logbook(const struct recorder *detail)
{
	static u64 codec_memory[CODEC_MEMORY(CONFIG_CODEC_MODEL_BITS) / sizeof(u64) + 1];
	static struct described_entry described_entries[DESCRIBED_MAX];
	static struct recorder recorder;
	static struct logbook logbook;
	static struct vitals merged;
	static struct span_digest spans;

	recorder.loop = detail->loop;
	recorder.writer = detail->writer;
	recorder.describers = detail->describers;
	recorder.scrubber = detail->scrubber;
	recorder.codec_memory = codec_memory;
	recorder.model_bits = CONFIG_CODEC_MODEL_BITS;
	recorder.tier = BLOCK_LOGBOOK;
	recorder.time_resolution = LOGBOOK_TIME_RESOLUTION;
	recorder.described.entries = described_entries;
	recorder.described.size = ARRAY_SIZE(described_entries);
	logbook.recorder = &recorder;
	logbook.keep = plan.keep;
	if (IS_ENABLED(CONFIG_VITALS) && plan.vitals_interval)
		logbook.merged = &merged;
	if (IS_ENABLED(CONFIG_SPANS))
		logbook.spans = &spans;
	return &logbook;
}
