/* SPDX-License-Identifier: MIT */
/*
 * The layout of a perf.data file. In file mode it is a header, the attrs with their ids, the
 * records, a table of feature sections and those sections. In pipe mode only the magic and the
 * header's size come first, and attrs and features arrive as records.
 */
#pragma once

#include "core/record/abi.h"
#include "host/cursor.h"

#define PERF_MAGIC	      "PERFILE2"
#define PERF_MAGIC_BIG	      "2ELIFREP" /* it is a number */
#define PERF_MAGIC_OLD	      "PERFFILE"
#define PERF_PIPE_HEADER_SIZE 16
#define PERF_FEATURE_BITS     256
/* The first attr, whose size field is still 0. */
#define PERF_ATTR_SIZE_FIRST 64

struct perf_section {
	u64 offset, size;
};

struct perf_file_header {
	char magic[8];
	u64 size;
	u64 attr_size; /* of an attr and the section of its ids, which follows it */
	struct perf_section attrs, data, event_types;
	u64 features[PERF_FEATURE_BITS / 64]; /* the oldest headers end before this */
};

enum perf_feature {
	FEATURE_TRACING_DATA = 1,
	FEATURE_BUILD_ID = 2,
	FEATURE_HOSTNAME = 3,
	FEATURE_OSRELEASE = 4,
	FEATURE_ARCH = 6,
	FEATURE_NRCPUS = 7,
	FEATURE_CMDLINE = 11,
	FEATURE_EVENT_DESC = 12,
	FEATURE_GROUP_DESC = 17,
	FEATURE_AUXTRACE = 18,
	FEATURE_SAMPLE_TIME = 21,
	FEATURE_DIR_FORMAT = 24,
	FEATURE_CLOCK_DATA = 29,
};

enum perf_tool_record {
	PERF_RECORD_HEADER_ATTR = 64,
	PERF_RECORD_HEADER_TRACING_DATA = 66, /* a u32 gives the size of a payload that follows */
	PERF_RECORD_HEADER_BUILD_ID = 67,
	PERF_RECORD_AUXTRACE = 71, /* a u64 does */
	PERF_RECORD_HEADER_FEATURE = 80,
	PERF_RECORD_COMPRESSED = 81,
	PERF_RECORD_COMPRESSED2 = 83, /* padded, so a u64 gives the size of its data */
	SIMPLEPERF_RECORD_EVENT_ID = 32774,
	SIMPLEPERF_RECORD_TRACING_DATA = 32777,
};

/* An entry of FEATURE_BUILD_ID, or a record in pipe mode. */
struct perf_build_id {
	struct perf_event_header header;
	s32 pid;
	u8 id[BUILD_ID_MAX];
	u8 id_size; /* if header.misc has PERF_RECORD_MISC_BUILD_ID_SIZE */
	u8 reserved[3];
	char path[];
};

#define PERF_RECORD_MISC_BUILD_ID_SIZE (1 << 15)

static inline bool perf_has_feature(const struct perf_file_header *header, unsigned int feature)
{
	return header->features[feature / 64] & BIT(feature % 64);
}

/* The bytes that follow a record of this type and body, and are not counted in its size. */
static inline u64 perf_payload_size(u32 type, struct cursor body)
{
	if (type == PERF_RECORD_AUXTRACE)
		return take_u64(&body);
	return type == PERF_RECORD_HEADER_TRACING_DATA ? take_u32(&body) : 0;
}

/* Where a sample of this type has its id, in words from its start; -1 if it has none. */
static inline int perf_sample_id_position(u64 type)
{
	if (type & PERF_SAMPLE_IDENTIFIER)
		return 0;
	if (!(type & PERF_SAMPLE_ID))
		return -1;
	return __builtin_popcountll(
		type & (PERF_SAMPLE_IP | PERF_SAMPLE_TID | PERF_SAMPLE_TIME | PERF_SAMPLE_ADDR));
}

/* The same for a trailer, in words back from the record's end. */
static inline int perf_trailer_id_position(u64 type)
{
	if (type & PERF_SAMPLE_IDENTIFIER)
		return 1;
	if (!(type & PERF_SAMPLE_ID))
		return -1;
	return 1 + __builtin_popcountll(type & (PERF_SAMPLE_CPU | PERF_SAMPLE_STREAM_ID));
}
