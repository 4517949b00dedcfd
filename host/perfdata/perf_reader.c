// SPDX-License-Identifier: MIT
#include "host/perfdata/perf_reader.h"

#include "core/block/block.h"
#include "core/lib/message.h"
#include "host/perfdata/other_order.h"

#define TO_THE_END UINT64_MAX
/* A small record is charged more than its size, since the work goes by records as well. */
#define RECORD_CHARGE	256
#define HEADER_SIZE_MAX 4096

/* Grows with what arrives, so that a size in a hostile file allocates nothing. */
static bool append(FILE *file, GByteArray *bytes, u64 size)
{
	u8 chunk[16 * KIB];
	size_t got;

	while (size && (got = fread(chunk, 1, min(size, sizeof(chunk)), file))) {
		g_byte_array_append(bytes, chunk, got);
		size -= got;
	}
	return !size;
}

static int read_error(const struct perf_reader *reader)
{
	return fail(errno, "cannot read %s: %m", reader->name);
}

static int check_magic(const struct perf_reader *reader)
{
	const struct perf_file_header *header = &reader->envelope.header;
	bool old = !memcmp(header->magic, PERF_MAGIC_OLD, sizeof(header->magic));
	struct cursor start = { (const u8 *)header, sizeof(*header) };

	if (old || reader->envelope.is_big ||
	    !memcmp(header->magic, PERF_MAGIC, sizeof(header->magic)))
		return 0;
	if (!reader->envelope.head->len)
		return fail(EBADMSG, "%s is empty", reader->name);
	if (take_u32(&start) == BLOCK_SYNC)
		return fail(EBADMSG,
			    "%s is a mote recording, not a perf.data file\n"
			    "the other commands read it as it is",
			    reader->name);
	return fail(EBADMSG,
		    "%s is not a perf.data file: it does not start with " PERF_MAGIC "\n"
		    "if it is compressed or archived, unpack it first",
		    reader->name);
}

static int bad_header(const struct perf_reader *reader)
{
	if (ferror(reader->file))
		return read_error(reader);
	return fail(EBADMSG, "%s is damaged: its header is cut off or makes no sense",
		    reader->name);
}

static int read_tail(struct perf_reader *reader)
{
	struct perf_section data = reader->envelope.header.data;
	off_t start = ftello(reader->file), end;

	if (start < 0 || fseeko(reader->file, 0, SEEK_END))
		return fail(errno,
			    "%s is a perf.data in file mode, which cannot be read from a pipe\n"
			    "save it first, or record with 'perf record -o -'",
			    reader->name);
	end = ftello(reader->file);

	/* perf fills in the size, and writes the features, only when it ends. */
	reader->left = data.size ? data.size : TO_THE_END;
	if (!data.size)
		reader->defect = "perf did not finish it";
	if (data.size && data.size < (u64)(end - start)) {
		u64 size = end - start - data.size;

		if (size > PERF_PART_MAX)
			return fail(EFBIG, "%s has more than %u MiB of feature sections",
				    reader->name, PERF_PART_MAX / MIB);
		if (fseeko(reader->file, start + data.size, SEEK_SET) ||
		    !append(reader->file, reader->envelope.tail, size))
			return read_error(reader);
	}
	return fseeko(reader->file, start, SEEK_SET) ? read_error(reader) : 0;
}

static int read_envelope(struct perf_reader *reader)
{
	struct envelope *envelope = &reader->envelope;
	const struct perf_file_header *header = &envelope->header;
	bool whole = append(reader->file, envelope->head, PERF_PIPE_HEADER_SIZE);
	int error;

	if (ferror(reader->file))
		return read_error(reader);
	envelope_read_header(envelope);
	error = check_magic(reader);
	if (error || (whole && envelope_is_pipe(envelope)))
		return error;

	if (!whole || header->size < offsetof(struct perf_file_header, features) ||
	    header->size > HEADER_SIZE_MAX ||
	    !append(reader->file, envelope->head, header->size - envelope->head->len))
		return bad_header(reader);
	envelope_read_header(envelope);
	if (perf_has_feature(header, FEATURE_DIR_FORMAT))
		return fail(
			EBADMSG,
			"%s is part of a perf.data directory, as 'perf record --threads' writes\n"
			"make one file of it with 'perf inject -i DIRECTORY -o FILE'",
			reader->name);
	if (header->data.offset < header->size || header->data.offset > PERF_PART_MAX ||
	    header->data.size > INT64_MAX ||
	    !append(reader->file, envelope->head, header->data.offset - header->size))
		return bad_header(reader);
	return read_tail(reader);
}

int perf_reader_open(FILE *file, const char *name, struct perf_reader **result)
{
	struct perf_reader *reader = g_new0(struct perf_reader, 1);
	int error;

	reader->name = name;
	reader->file = file;
	reader->left = TO_THE_END;
	reader->payload = g_byte_array_sized_new(KIB);
	reader->zstd = ZSTD_createDStream();
	reader->allowance = MIB;
	envelope_init(&reader->envelope);
	error = read_envelope(reader);
	if (error) {
		perf_reader_close(reader);
		return error;
	}
	*result = reader;
	return 0;
}

void perf_reader_close(struct perf_reader *reader)
{
	envelope_clear(&reader->envelope);
	g_byte_array_unref(reader->payload);
	ZSTD_freeDStream(reader->zstd);
	g_free(reader);
}

/* Ends the records. @consumed bytes of the next one had been read. */
static int stop(struct perf_reader *reader, u64 consumed, const char *defect)
{
	if (ferror(reader->file))
		return read_error(reader);
	reader->unread = consumed + reader->plain_end - reader->plain_start;
	for (u64 got = 1; got && consumed < reader->left; consumed += got) {
		got = fread(reader->plain, 1, min(reader->left - consumed, sizeof(reader->plain)),
			    reader->file);
		reader->unread += got;
	}
	if (!reader->defect && (reader->unread || (reader->left && reader->left != TO_THE_END)))
		reader->defect = defect;
	return 0;
}

static u64 payload_size(const struct perf_reader *reader)
{
	return perf_payload_size(reader->header.type, perf_reader_body(reader));
}

static void read_header(struct perf_reader *reader, const void *bytes)
{
	memcpy(&reader->header, bytes, sizeof(reader->header));
	if (reader->envelope.is_big != CPU_IS_BIG_ENDIAN)
		perf_header_swap(&reader->header);
}

static int next_from_file(struct perf_reader *reader)
{
	const struct perf_event_header *header = &reader->header;
	u64 got = fread(reader->words, 1, min(sizeof(*header), reader->left), reader->file);
	u64 payload;

	if (got < sizeof(*header))
		return stop(reader, got, "it is cut off");
	read_header(reader, reader->words);
	if (header->size < sizeof(*header) || header->size > reader->left)
		return stop(reader, got, "a record has an impossible size");
	got += fread(&reader->words[1], 1, header->size - got, reader->file);
	if (got < header->size)
		return stop(reader, got, "it is cut off");

	payload = payload_size(reader);
	if (payload > min(reader->left - got, PERF_PART_MAX))
		return stop(reader, got, "a record has an impossible size");
	if (!append(reader->file, reader->payload, payload))
		return stop(reader, got + reader->payload->len, "it is cut off");
	if (reader->left != TO_THE_END)
		reader->left -= got + payload;
	return 1;
}

static bool is_compressed(u32 type)
{
	return type == PERF_RECORD_COMPRESSED || type == PERF_RECORD_COMPRESSED2;
}

static void start_inflating(struct perf_reader *reader)
{
	struct cursor data = perf_reader_body(reader);

	if (reader->header.type == PERF_RECORD_COMPRESSED2)
		data = take(&data, take_u64(&data));
	memcpy(reader->compressed_bytes, data.at, data.left);
	reader->compressed = (ZSTD_inBuffer){ reader->compressed_bytes, data.left, 0 };
	reader->allowance += (s64)data.left * EXPANSION_MAX;
}

/* Returns 1 if it got anywhere, 0 if it needs the next compressed record, or -EBADMSG. */
static int inflate_more(struct perf_reader *reader)
{
	size_t kept = reader->plain_end - reader->plain_start, consumed = reader->compressed.pos;
	ZSTD_outBuffer out = { reader->plain, sizeof(reader->plain), kept };

	if (!reader->compressed.src)
		return 0;
	memmove(reader->plain, reader->plain + reader->plain_start, kept);
	reader->plain_start = 0;
	reader->plain_end = kept;
	if (ZSTD_isError(ZSTD_decompressStream(reader->zstd, &out, &reader->compressed)))
		return -EBADMSG;
	reader->plain_end = out.pos;
	if (out.pos > kept || reader->compressed.pos > consumed)
		return 1;
	reader->compressed.src = NULL;
	return 0;
}

/* One zstd stream runs through all compressed records, and the records in it straddle them. */
static int next_inflated(struct perf_reader *reader)
{
	struct perf_event_header *header = &reader->header;
	int result;

	do {
		size_t size = reader->plain_end - reader->plain_start;

		if (size < sizeof(*header))
			continue;
		read_header(reader, reader->plain + reader->plain_start);
		if (header->size < sizeof(*header) || is_compressed(header->type))
			return -EBADMSG;
		if (header->size > size)
			continue;
		memcpy(reader->words, reader->plain + reader->plain_start, header->size);
		if (payload_size(reader))
			return -EBADMSG;
		reader->plain_start += header->size;
		reader->allowance -= header->size + RECORD_CHARGE;
		return 1;
	} while ((result = inflate_more(reader)) > 0);
	return result;
}

int perf_reader_next(struct perf_reader *reader)
{
	g_byte_array_set_size(reader->payload, 0);
	for (;;) {
		int result = next_inflated(reader);

		if (result < 0) {
			reader->defect = "its compressed data is damaged";
			return stop(reader, 0, NULL);
		}
		if (reader->allowance < 0)
			return fail(
				EFBIG,
				"%s expands to more than %u times its size, as no recording does",
				reader->name, EXPANSION_MAX);
		if (result)
			return 1;
		result = next_from_file(reader);
		if (result <= 0 || !is_compressed(reader->header.type))
			return result;
		start_inflating(reader);
	}
}
