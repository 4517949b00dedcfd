/* SPDX-License-Identifier: MIT */
/*
 * Reads a perf.data file's envelope, then its records in file order, with those of `perf record -z`
 * decompressed. It does not look into them. Errors are reported.
 *
 * Time is linear in the size of the file: compressed data may stand for at most EXPANSION_MAX
 * times its size. Memory is the envelope, the largest payload and zstd's window.
 */
#pragma once

#include <stdio.h>
#include <zstd.h>

#include "core/record/record.h"
#include "host/perfdata/envelope.h"

/* Real recordings stay far below: copies of an idle 64 KiB stack compress about 1,000 times. */
#define EXPANSION_MAX 4096

struct perf_reader {
	const char *name;
	struct envelope envelope;
	/* Bytes of records that could not be read, and why; known once the records have ended. */
	u64 unread;
	const char *defect;

	/* The current record. AUX data and tracing data follow theirs as a payload. */
	struct perf_event_header header;     /* in this machine's byte order */
	u64 words[RECORD_MAX / sizeof(u64)]; /* all of it, in the file's */
	GByteArray *payload;

	/* The rest is private. */
	FILE *file;
	u64 left; /* of the data section, or UINT64_MAX if it goes on to the end of the file */
	ZSTD_DStream *zstd;
	ZSTD_inBuffer compressed;
	s64 allowance; /* what the compressed bytes so far may still expand to */
	size_t plain_start, plain_end;
	u8 compressed_bytes[RECORD_MAX];
	u8 plain[2 * RECORD_MAX];
};

/* @file stays the caller's. It must be seekable unless it is in pipe mode. */
int perf_reader_open(FILE *file, const char *name, struct perf_reader **result);
/* Returns 1 with a record, 0 after the last complete one, or an error. */
int perf_reader_next(struct perf_reader *reader);
void perf_reader_close(struct perf_reader *reader);

/* What follows the current record's header. */
static inline struct cursor perf_reader_body(const struct perf_reader *reader)
{
	return (struct cursor){ (const u8 *)&reader->words[1],
				reader->header.size - sizeof(reader->header),
				reader->envelope.is_big };
}
