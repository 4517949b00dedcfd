// SPDX-License-Identifier: MIT
/* The inverse of import.c. The first pass sizes the records, so that the header can come first. */
#include <zstd.h>

#include "core/lib/message.h"
#include "host/perfdata/envelope.h"
#include "host/perfdata/import.h"
#include "host/session/reader.h"

struct restore {
	const char *name;
	FILE *out; /* NULL in the first pass */
	struct envelope envelope;
	ZSTD_DStream *zstd;
	u64 part_size; /* so far, of the file that is being unpacked */
	u64 data_size;
	u64 payload_owed; /* by the last record */
	GArray *aux_offsets;
	u64 bytes[RECORD_MAX / sizeof(u64)];
};

static int damaged(const struct restore *restore)
{
	return fail(EBADMSG,
		    "%s is damaged, and has lost part of the perf.data header that it carried\n"
		    "import that file again",
		    restore->name);
}

static void put_data(struct restore *restore, const void *bytes, size_t size)
{
	if (restore->out)
		fwrite(bytes, 1, size, restore->out);
	restore->data_size += size;
}

static void put_payload(struct restore *restore, const void *bytes, size_t size)
{
	size = min(size, restore->payload_owed);
	put_data(restore, bytes, size);
	restore->payload_owed -= size;
}

/* Zeros stand in for a payload that damage took, so that the later records stay readable. */
static void settle_payload(struct restore *restore)
{
	static const u8 zeros[4 * KIB];

	while (restore->payload_owed)
		put_payload(restore, zeros, sizeof(zeros));
}

/* @part is where the bytes go, or NULL for a payload. */
static int unpack(struct restore *restore, GByteArray *part, u64 offset, struct cursor piece)
{
	ZSTD_inBuffer in = { piece.at, piece.left, 0 };
	ZSTD_outBuffer out = { restore->bytes, sizeof(restore->bytes), 0 };

	if (!offset) {
		ZSTD_DCtx_reset(restore->zstd, ZSTD_reset_session_only);
		restore->part_size = 0;
	}
	do {
		out.pos = 0;
		if (ZSTD_isError(ZSTD_decompressStream(restore->zstd, &out, &in)))
			return part ? damaged(restore) : 0;
		restore->part_size += out.pos;
		if (restore->part_size > PERF_PART_MAX ||
		    (part && part->len + out.pos > PERF_PART_MAX))
			return damaged(restore);
		if (part)
			g_byte_array_append(part, out.dst, out.pos);
		else
			put_payload(restore, out.dst, out.pos);
	} while (in.pos < in.size || out.pos == out.size);
	return 0;
}

static int take_file(struct restore *restore, const struct note *note, size_t size)
{
	struct cursor piece = { (const u8 *)note->data, size };
	const char *name = take_string(&piece);

	if (!strcmp(name, FILE_PERF_PAYLOAD) && restore->payload_owed)
		return unpack(restore, NULL, note->a, piece);
	if (!strcmp(name, FILE_PERF_HEAD) && !restore->out)
		return unpack(restore, restore->envelope.head, note->a, piece);
	if (!strcmp(name, FILE_PERF_TAIL) && !restore->out)
		return unpack(restore, restore->envelope.tail, note->a, piece);
	return 0;
}

static int take_record(void *context, struct record *record)
{
	struct restore *restore = context;
	const struct note *note;
	size_t size;

	note = note_of(record, &size);
	if (note)
		return record->type == NOTE_FILE ? take_file(restore, note, size) : 0;

	settle_payload(restore);
	if (record->type == PERF_RECORD_AUXTRACE && !restore->out) {
		u64 offset = restore->envelope.head->len + restore->data_size;

		g_array_append_val(restore->aux_offsets, offset);
	}
	size = restore->out ? record_synthesize(record, restore->bytes) : record_size(record);
	put_data(restore, restore->bytes, size);
	restore->payload_owed = perf_payload_size(
		record->type, (struct cursor){ record->body.at, record->body.size });
	return restore->payload_owed > PERF_PART_MAX ? damaged(restore) : 0;
}

static int pass(struct restore *restore, const struct input_recording *recording)
{
	int error = read_recording(recording, "exporting", take_record, restore);

	if (!error)
		settle_payload(restore);
	return error;
}

static int write_file(struct restore *restore, const struct input_recording *recording, FILE *out)
{
	struct envelope *envelope = &restore->envelope;
	int error = pass(restore, recording);

	if (error)
		return error;
	envelope_read_header(envelope);
	if (!envelope_is_pipe(envelope)) {
		if (!envelope->head->len || envelope->header.data.offset != envelope->head->len)
			return damaged(restore);
		envelope_refit(envelope, restore->data_size, restore->aux_offsets);
	}

	restore->out = out;
	fwrite(envelope->head->data, 1, envelope->head->len, out);
	error = pass(restore, recording);
	fwrite(envelope->tail->data, 1, envelope->tail->len, out);
	return error;
}

int perfdata_restore(const struct input_recording *recording, const char *name, FILE *out)
{
	g_autofree struct restore *restore = g_new0(struct restore, 1);
	g_autoptr(GArray) aux_offsets = g_array_new(false, false, sizeof(u64));
	int error;

	restore->name = name;
	restore->aux_offsets = aux_offsets;
	restore->zstd = ZSTD_createDStream();
	envelope_init(&restore->envelope);
	error = write_file(restore, recording, out);
	envelope_clear(&restore->envelope);
	ZSTD_freeDStream(restore->zstd);
	return error;
}
