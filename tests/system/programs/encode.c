/*
 * Codes the records on standard input as one segment, and writes its blocks. A sample's first word
 * is the index of its event, all else has only a time as its trailer, and type 0 is a flush. Its
 * misc holds modes for what follows.
 *
 * usage: encode VERSION FLAGS RECORDING SEQUENCE
 */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "core/block/block.h"
#include "core/codec/codec.h"
#include "core/record/note.h"
#include "core/tracepoint/tracepoint.h"

#define MODEL_BITS 12
#define NR_EVENTS  16

enum mode {
	USE_FORMATS = 1,
	GO_FAST = 2,
};

static u64 memory[CODEC_MEMORY(MODEL_BITS) / sizeof(u64)], words[RECORD_MAX / sizeof(u64)];
static struct layout layouts[NR_EVENTS];
static struct block block;
static u8 common_flags;
static u16 modes;

static void emit(void *context, unsigned int flags, const void *payload, size_t size)
{
	struct block room;

	block.header.flags = flags | common_flags;
	block.header.size = size;
	memcpy(block.payload, payload, size);
	size = block_seal(&block);
	fwrite(block_bytes(&block, size, &room), 1, size, stdout);
	block.header.sequence++;
}

/* The file is whole, and a format. */
static void learn_format(const struct note *note)
{
	static struct tracepoint_field fields[KIB];
	static char names[16 * KIB];
	static struct tracepoint_store store = { fields, names, ARRAY_SIZE(fields), sizeof(names) };
	static struct tracepoint formats[NR_EVENTS];
	unsigned int index = strtoul(note->data + strlen("format/"), NULL, 10) % NR_EVENTS;

	if (!tracepoint_parse(&formats[index], strchr(note->data, '\0') + 1, &store))
		layouts[index].tracepoint = &formats[index];
	tracepoint_set_long_size(&store, sizeof(u64));
}

static int parse(struct record *record, struct perf_event_header *header)
{
	const struct note *note = (const void *)(header + 1);
	u32 type = header->type;
	int error;

	if (type == PERF_RECORD_SAMPLE)
		return record_parse(record, header, &layouts[words[1] % NR_EVENTS]);
	if (type == NOTE_EVENT)
		layout_init(&layouts[note->a % NR_EVENTS], (const void *)note->data, note->a);
	if (type == NOTE_FILE && modes & USE_FORMATS)
		learn_format(note);
	/* The parser takes a note for opaque, and would not find its trailer. */
	if (type >= NOTE_EVENT)
		header->type = PERF_RECORD_COMM;
	error = record_parse(record, header, &synthesized_layout);
	record->type = type;
	return error;
}

int main(int argc, char **argv)
{
	const struct encoder_setup setup = { MODEL_BITS, 1, BLOCK_PAYLOAD_MAX, emit };
	struct codec *codec = encoder_init(memory, &setup);
	struct perf_event_header *header = (void *)words;
	struct record record;

	if (argc != 5)
		return 2;
	block.header.version = strtoul(argv[1], NULL, 0);
	common_flags = strtoul(argv[2], NULL, 0);
	block.header.recording = strtoul(argv[3], NULL, 0);
	block.header.sequence = strtoul(argv[4], NULL, 0);
	while (fread(header, sizeof(*header), 1, stdin)) {
		if (!header->type) {
			encoder_flush(codec);
			modes |= header->misc;
		} else if (fread(header + 1, header->size - sizeof(*header), 1, stdin) &&
			   !parse(&record, header)) {
			(modes & GO_FAST ? encoder_put_fast : encoder_put)(codec, &record);
		} else {
			return 1;
		}
	}
	encoder_flush(codec);
	return 0;
}
