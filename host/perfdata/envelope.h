/* SPDX-License-Identifier: MIT */
/*
 * The envelope of a perf.data file: the bytes before its records and those after them. An import
 * keeps both as they are, which makes the export the identity even for sections that mote has
 * never heard of.
 */
#pragma once

#include <glib.h>

#include "host/perfdata/file_layout.h"

/* The NOTE_FILE names under which an import keeps what is not a record, each as a zstd frame. */
#define FILE_PERF_HEAD	  "perf/head"
#define FILE_PERF_TAIL	  "perf/tail"
#define FILE_PERF_PAYLOAD "perf/payload" /* of the record just before */

/* The most bytes in a head, a tail or a payload. */
#define PERF_PART_MAX (1024 * MIB)

struct envelope {
	GByteArray *head, *tail;
	struct perf_file_header header; /* in pipe mode, zero past its size */
	bool is_big;  /* the byte order of head and tail. The header has this machine's. */
	u8 long_size; /* of the words in its set of features */
};

/* It has this machine's byte order until a header is read. */
void envelope_init(struct envelope *envelope);
void envelope_clear(struct envelope *envelope);
/* Fills in the header from as much of the head as there is. */
void envelope_read_header(struct envelope *envelope);

/* The reverse. */
void envelope_write_header(struct envelope *envelope);

static inline bool envelope_is_pipe(const struct envelope *envelope)
{
	return envelope->header.size == PERF_PIPE_HEADER_SIZE;
}

/* The bytes of a section; overrun unless all of it lies in the head or in the tail. */
struct cursor envelope_section(const struct envelope *envelope, struct perf_section section);
/* Likewise for a feature. */
struct cursor envelope_feature(const struct envelope *envelope, unsigned int feature);

/*
 * Makes the envelope fit @data_size bytes of records: they grow when they are decompressed, and
 * shrink when the last was cut off. Features that the file lacks are struck from its header.
 * @aux_offsets has a u64 for each AUXTRACE record, to which the index of those is pointed.
 */
void envelope_refit(struct envelope *envelope, u64 data_size, const GArray *aux_offsets);
