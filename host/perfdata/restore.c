// SPDX-License-Identifier: MIT
/* The inverse of import.c. The first pass sizes the records, so that the header can come first. */
#include <zstd.h>

#include "core/lib/message.h"
#include "host/perfdata/envelope.h"
#include "host/perfdata/import.h"
#include "host/perfdata/other_order.h"
#include "host/session/record_reader.h"

struct restore {
	const struct session *session;
	FILE *out; /* NULL in the first pass */
	struct envelope envelope;
	ZSTD_DStream *zstd;
	u64 part_size; /* so far, of the file that is being unpacked */
	u64 data_size;
	u64 payload_owed; /* by the last record */
	GArray *aux_offsets;
	u64 bytes[RECORD_MAX / sizeof(u64)];
	u64 payload_room[SWAP_ROOM / sizeof(u64)];
	struct other_order other_order;
};

static int damaged(const struct restore *restore)
{
	return fail(EBADMSG,
		    "%s is damaged, and has lost part of the perf.data header that it carried\n"
		    "import that file again",
		    restore->session->path);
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
static void finish_payload(struct restore *restore)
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

/* The decoder leaves a payload little-endian. */
static size_t synthesize(struct restore *restore, struct record record)
{
	const struct session *session = restore->session;
	bool is_big = restore->envelope.is_big;

	if (is_big && record_is_sample(&record) && record.layout->event < session->nr_events)
		record_swap_payload(&record,
				    session->events[record.layout->event].layout.tracepoint,
				    restore->payload_room, false);
	if (is_big == CPU_IS_BIG_ENDIAN)
		return record_synthesize(&record, restore->bytes);
	return other_order_synthesize(&restore->other_order, record, restore->bytes);
}

static int take_record(void *context, struct record *record)
{
	struct restore *restore = context;
	const struct note *note;
	size_t size;

	note = note_of(record, &size);
	if (note)
		return record->type == NOTE_FILE ? take_file(restore, note, size) : 0;

	finish_payload(restore);
	if (record->type == PERF_RECORD_AUXTRACE && !restore->out) {
		u64 offset = restore->envelope.head->len + restore->data_size;

		g_array_append_val(restore->aux_offsets, offset);
	}
	size = restore->out ? synthesize(restore, *record) : record_size(record);
	put_data(restore, restore->bytes, size);
	restore->payload_owed = perf_payload_size(
		record->type,
		(struct cursor){ record->body.at, record->body.size, CPU_IS_BIG_ENDIAN });
	return restore->payload_owed > PERF_PART_MAX ? damaged(restore) : 0;
}

static int pass(struct restore *restore)
{
	int error = read_recording(session_recording(restore->session), "exporting", take_record,
				   restore);

	if (!error)
		finish_payload(restore);
	return error;
}

static int write_file(struct restore *restore, FILE *out)
{
	struct envelope *envelope = &restore->envelope;
	int error = pass(restore);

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
	error = pass(restore);
	fwrite(envelope->tail->data, 1, envelope->tail->len, out);
	return error;
}

int perfdata_restore(const struct session *session, FILE *out)
{
	g_autofree struct restore *restore = g_new0(struct restore, 1);
	g_autoptr(GArray) aux_offsets = g_array_new(false, false, sizeof(u64));
	int error;

	restore->session = session;
	restore->aux_offsets = aux_offsets;
	restore->zstd = ZSTD_createDStream();
	envelope_init(&restore->envelope);
	error = write_file(restore, out);
	envelope_clear(&restore->envelope);
	ZSTD_freeDStream(restore->zstd);
	return error;
}
