// SPDX-License-Identifier: MIT
/*
 * Takes the samples of a recording through the device's parser, scrubbing of call chains, coder
 * and checksum, so that their instructions can be counted. Those of a run with 0 are the overhead,
 * and with 2 it writes fast runs.
 *
 * usage: replay RECORDS 0|1|2	RECORDS is the decoded records, back to back
 */
#include <err.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "core/block/block.h"
#include "core/codec/codec.h"
#include "core/record/note.h"
#include "core/task/scrub_chain.h"
#include "core/tracepoint/tracepoint.h"

/* Of x86-64, where the records are from: 1 + the place of sp. */
#define STACK_REGISTER 8
#define EVENTS_MAX     16
#define FORMAT_MAX     (8 * KIB)
#define RESTART_BYTES  (64 * KIB)

static u64 input[64 * MIB / sizeof(u64)];
static struct layout layouts[EVENTS_MAX];
static struct tracepoint tracepoints[EVENTS_MAX];
static struct task task_table[CONFIG_MAX_TASKS];
static struct map maps[CONFIG_MAX_MAPS];
static struct mapped_file files[CONFIG_MAX_FILES];
static struct tasks tasks = { task_table,
			      ARRAY_SIZE(task_table),
			      { maps, files, ARRAY_SIZE(maps), ARRAY_SIZE(files) } };
static size_t nr_bytes;
static bool fast;

static void take_format(unsigned int event, const struct note *note, size_t size)
{
	static struct tracepoint_field fields[EVENTS_MAX * TRACEPOINT_MAX_FIELDS];
	static char names[FORMAT_MAX], text[FORMAT_MAX];
	static struct tracepoint_store store = { fields, names, ARRAY_SIZE(fields), sizeof(names) };
	size_t skip = strlen(note->data) + 1, end = note->a + size - skip;

	if (end >= sizeof(text))
		return;
	memcpy(text + note->a, note->data + skip, size - skip);
	text[end] = '\0';
	if (end == note->b && !tracepoint_parse(&tracepoints[event], text, &store))
		layouts[event].tracepoint = &tracepoints[event];
}

static void learn(const struct perf_event_header *header)
{
	struct record record;
	const struct note *note;
	unsigned long event;
	size_t size;

	sideband_build(&record, header->type, header->misc, 0, header + 1,
		       header->size - sizeof(*header) - sizeof(u64));
	tasks_observe(&tasks, &record);
	note = note_of(&record, &size);
	if (note && record.type == NOTE_EVENT && note->a < EVENTS_MAX &&
	    !layouts[note->a].sample_type)
		layout_init(&layouts[note->a], (const void *)note->data, note->a);
	if (!note || record.type != NOTE_FILE || strncmp(note->data, "format/", 7) != 0)
		return;
	event = strtoul(note->data + 7, NULL, 10);
	if (event < EVENTS_MAX && !layouts[event].tracepoint)
		take_format(event, note, size);
}

static void seal(void *unused, unsigned int flags, const void *payload, size_t size)
{
	static struct block block;

	block.header.size = size;
	memcpy(block.payload, payload, size);
	nr_bytes += block_seal(&block);
}

/* The events of one recording here are laid out alike, and a payload starts with its type. */
static void code(struct codec *codec, const struct perf_event_header *header)
{
	static struct scrubbed_chain scrubbed;
	struct record record;

	record_parse(&record, header, layouts);
	for (size_t i = 0; record.sample.raw.size && i < EVENTS_MAX; i++) {
		if (tracepoints[i].id == *(const u16 *)record.sample.raw.at) {
			record.layout = &layouts[i];
			break;
		}
	}
	record.sample.stack.size = min(record.sample.stack.size, record.sample.stack_used);
	record.sample.stack_register = STACK_REGISTER;
	if (record.sample.chain.nr)
		scrub_chain(&scrubbed, &tasks, &record);
	(fast ? encoder_put_fast : encoder_put)(codec, &record);
}

int main(int argc, char **argv)
{
	static u64 memory[CODEC_MEMORY(CONFIG_CODEC_MODEL_BITS) / sizeof(u64) + 1];
	struct encoder_setup setup = { CONFIG_CODEC_MODEL_BITS, 1, BLOCK_PAYLOAD_MAX, seal };
	struct codec *codec = encoder_init(memory, &setup);
	FILE *file = argc == 3 ? fopen(argv[1], "r") : NULL;
	size_t nr_words, nr_samples = 0, restarted = 0;
	bool coding;

	if (!file)
		errx(2, "usage: replay RECORDS 0|1|2");
	coding = argv[2][0] != '0';
	fast = argv[2][0] == '2';
	nr_words = fread(input, sizeof(u64), ARRAY_SIZE(input), file);
	for (size_t at = 0; at < nr_words;) {
		const struct perf_event_header *header = (const void *)&input[at];

		at += header->size / sizeof(u64);
		if (header->type != PERF_RECORD_SAMPLE)
			learn(header);
		if (header->type != PERF_RECORD_SAMPLE || !coding)
			continue;
		code(codec, header);
		nr_samples++;
		if (nr_bytes - restarted >= RESTART_BYTES) {
			encoder_restart(codec, 0);
			restarted = nr_bytes;
		}
	}
	encoder_flush(codec);
	printf("%zu %zu\n", nr_samples, nr_bytes);
	return 0;
}
