// SPDX-License-Identifier: MIT
/*
 * Replays weeks of a busy device through 'mote record' as a config file sets it up. The linker's
 * --wrap puts a fake clock and made-up sources in the place of the kernel's; all else is mote.
 *
 * usage: month CONFIG RECORDS DAYS	RECORDS is a decoded profile, which each CPU loops over
 *
 * With "nand" as its output it writes to a simulated chip, and prints the bytes written and erased.
 */
#include <err.h>
#include <stdio.h>
#include <stdlib.h>

#include "cmd/commands.h"
#include "cmd/common/config.h"
#include "cmd/common/pipeline.h"
#include "cmd/common/recording.h"
#include "drivers/plan.h"
#include "drivers/source/perf/perf.h"
#include "tests/bench/nand.h"
#include "tests/unit/support/random_record.h"
#include "tests/unit/support/random_vitals.h"

#define MINUTE		 (60 * NSEC_PER_SEC)
#define DAY		 (1440 * MINUTE)
#define BOOT_DATE	 (1767225600 * NSEC_PER_SEC)
#define CPUS		 4
#define INCIDENTS	 16
#define PROFILE_INTERVAL (NSEC_PER_SEC / 4000)
#define LINE_EVERY	 (10 * MINUTE)
/* Detail that is overwritten anyway comes at this rate, or the replay would take hours. */
#define SPARSE_INTERVAL (NSEC_PER_SEC / 2)

static u64 input[64 * MIB / sizeof(u64)], seed = 1;
static const struct perf_event_header *samples[MIB];
static size_t nr_words, nr_samples, nr_taken;
static struct layout layout;
static u64 now = MINUTE, end, sample_at, vitals_at, line_at, incident_at;

u64 __wrap_clock_read(clockid_t clock)
{
	return clock == CLOCK_REALTIME ? BOOT_DATE + now : now;
}

int __real_poll(struct pollfd *polls, nfds_t count, int milliseconds);

int __wrap_poll(struct pollfd *polls, nfds_t count, int milliseconds)
{
	struct window *window = &recording.tiers.window;

	if (polls != pipeline.loop.polls)
		return __real_poll(polls, count, milliseconds);
	/* An incident is open until it has its kernel names, and hours would pass meanwhile. */
	if (window->state == WINDOW_CLOSING && window->lookups)
		window->lookups->is_done(window->lookups, window->ticket, true);
	now += min(max(milliseconds, 1) * NSEC_PER_MSEC, max(vitals_at, now + 1) - now);
	return __real_poll(polls, count, 0);
}

int __wrap_fdatasync(int fd)
{
	return 0;
}

void __wrap_scan_target(struct loop *loop, struct recorder *recorder)
{
}

static u64 peek(struct lane *lane)
{
	return sample_at <= now ? sample_at : NEVER;
}

static void take(struct lane *lane)
{
	bool is_kept = sample_at + 40 * MINUTE > end || sample_at + MINUTE > incident_at ||
		       recording.tiers.window.state == WINDOW_OPEN;
	u32 cpu = nr_taken++ % CPUS;
	u64 place = sample_at / PROFILE_INTERVAL + cpu * nr_samples / CPUS;
	struct record record;

	record_parse(&record, samples[place % nr_samples], &layout);
	record.event = plan.events;
	record.layout = &plan.events->layout;
	record.sample.cpu = cpu;
	record.sample.time = sample_at + random_next(&seed) % (20 * NSEC_PER_USEC);
	loop_deliver(lane->loop, &record);
	sample_at += is_kept ? NSEC_PER_SEC / sampling.frequency / CPUS : SPARSE_INTERVAL;
}

#define for_each_record(header)                                            \
	for (const struct perf_event_header *header = (const void *)input; \
	     (const u64 *)(header) < input + nr_words;                     \
	     (header) = (const void *)((const u8 *)(header) + (header)->size))

static int open_replay(struct loop *loop)
{
	static struct lane lane = { .fd = -1, .peek = peek, .take = take };
	static struct writer_ops ops;
	struct event *event = plan.events;

	for_each_record(header)
	{
		if (header->type == PERF_RECORD_SAMPLE && nr_samples < ARRAY_SIZE(samples))
			samples[nr_samples++] = header;
		if (header->type == NOTE_EVENT && !layout.sample_type) {
			memcpy(&event->attr, ((const struct note *)(header + 1))->data,
			       sizeof(event->attr));
			layout_init(&layout, &event->attr, 0);
		}
	}
	event->attr.sample_freq = sampling.frequency;
	event->attr.sample_type |= PERF_SAMPLE_CPU;
	event->flags = NOTE_EVENT_PROFILE;
	layout_init(&event->layout, &event->attr, 0);
	/* The writer's thread could not keep up with a fake clock. */
	ops = *recording.writer.ops;
	ops.wake = writer_work;
	recording.writer.ops = &ops;
	sample_at = now + NSEC_PER_SEC;
	incident_at = max(end, plan.keep) - plan.keep + DAY;
	return loop_add_lane(loop, &lane);
}

/* Every process of the profile lives from start to end. */
static int start_processes(struct loop *loop, bool on)
{
	for_each_record(header)
	{
		struct record record;

		if (!on || (header->type != PERF_RECORD_COMM && header->type != PERF_RECORD_FORK &&
			    header->type != PERF_RECORD_MMAP2))
			continue;
		record_parse(&record, header, &layout);
		sideband_build(&record, header->type, header->misc, now, record.body.at,
			       record.body.size);
		loop_deliver(loop, &record);
	}
	return 0;
}

static void tick(struct loop *loop)
{
	static struct vitals readings[2];
	static unsigned int nr_readings, nr_incidents;
	char text[80];

	if (now >= vitals_at) {
		struct vitals *next = &readings[++nr_readings % 2];

		busy_vitals(&seed, &readings[(nr_readings + 1) % 2], next);
		loop->output->put_vitals(loop->output, next);
		vitals_at = now + plan.vitals_interval;
	}
	if (now >= line_at) {
		int size = snprintf(text, sizeof(text),
				    "wlan0: station %012llx has left, reason %d",
				    random_next(&seed) >> 16, (int)(seed % 9));

		loop_deliver_note(loop, NOTE_KMSG, loop->time, 6, 0,
				  (struct bytes){ (u8 *)text, size });
		line_at = now + LINE_EVERY;
	}
	if (now >= incident_at) {
		snprintf(text, sizeof(text), "fault%u", nr_incidents);
		tiers_fire(&recording.tiers, text, text, 0);
		incident_at = ++nr_incidents < INCIDENTS ? now + (plan.keep - DAY) / INCIDENTS :
							   NEVER;
	}
	if (now >= end)
		loop_stop(loop);
}

const struct source __wrap_perf_source = { open_replay, start_processes, .tick = tick };
const struct source __wrap_vitals_source, __wrap_kmsg_source;

int main(int argc, char **argv)
{
	static const char *mode;
	static const struct option_entry mode_key[] = {
		OPTION(STRING, "", "mode", "MODE", &mode, ""),
		OPTION_END,
	};
	static struct config config;
	FILE *file = argc == 4 ? fopen(argv[2], "r") : NULL;
	int error;

	if (!file)
		errx(2, "usage: month CONFIG RECORDS DAYS");
	nr_words = fread(input, sizeof(u64), ARRAY_SIZE(input), file);
	end = now + strtoul(argv[3], NULL, 10) * DAY;
	pipeline_init(argv);
	error = config_read(&config, argv[1])						       ?:
			config_apply(&config, record_command.options, OPTION_TABLES(mode_key)) ?:
			perf_add_events("cpu-clock");
	/* It would take over this machine's core_pattern. */
	plan.crashes = false;
	error = error ?: record_command.run(0, argv + argc);
	printf("%llu %llu\n", nand.written, nand.erased);
	return error != 0;
}
