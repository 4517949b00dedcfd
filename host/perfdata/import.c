// SPDX-License-Identifier: MIT
#include "host/perfdata/import.h"

#include "core/lib/message.h"
#include "host/perfdata/features.h"
#include "host/perfdata/other_order.h"
#include "host/perfdata/perf_reader.h"

struct import {
	struct perf_reader *reader;
	struct catalog *catalog;
	struct stream *stream;
	struct import_totals totals;
	u64 opaque_samples;
	struct other_order *other_order; /* NULL if the file has this machine's */
};

static void put_packed(struct import *import, const char *name, const GByteArray *bytes)
{
	stream_packed_file(import->stream, name, bytes->data, bytes->len);
}

static int import_attrs(struct import *import)
{
	const struct envelope *envelope = &import->reader->envelope;
	struct cursor attrs = envelope_section(envelope, envelope->header.attrs);
	int error = 0;

	if (!attrs.left)
		return fail(EBADMSG, "%s is damaged: its list of events is missing",
			    import->reader->name);
	while (attrs.left && !error) {
		struct cursor attr = take(&attrs,
					  envelope->header.attr_size - sizeof(struct perf_section));
		struct perf_section ids = { .offset = take_u64(&attrs) };

		ids.size = take_u64(&attrs);
		error = catalog_add(
			import->catalog, attr,
			envelope_section(envelope, ids.size ? ids : (struct perf_section){ 0 }));
	}
	return error;
}

static int import_envelope(struct import *import)
{
	const struct envelope *envelope = &import->reader->envelope;
	int error = envelope_is_pipe(envelope) ? 0 : import_attrs(import);

	if (error)
		return error;
	import_info(import->stream, INFO_IMPORTED, "perf.data");
	if (envelope->is_big)
		import_info(import->stream, "byte_order", "big");
	put_packed(import, FILE_PERF_HEAD, envelope->head);
	put_packed(import, FILE_PERF_TAIL, envelope->tail);

	/* Downwards, so that an event has the name that it was given before that of its format. */
	for (unsigned int feature = PERF_FEATURE_BITS; feature--;) {
		struct cursor section = envelope_feature(envelope, feature);

		if (!section.overrun)
			import_feature(import->stream, import->catalog, feature, section);
		else if (perf_has_feature(&envelope->header, feature) && !import->reader->defect)
			import->reader->defect = "it is cut off";
	}
	return 0;
}

static int learn_attr(struct import *import, struct cursor body)
{
	struct cursor peek = body, attr;

	take_u32(&peek);
	attr = take(&body, take_u32(&peek) ?: PERF_ATTR_SIZE_FIRST);
	return catalog_add(import->catalog, attr, body);
}

static int learn_simpleperf_ids(struct import *import, struct cursor body)
{
	int error = 0;

	for (u64 count = take_u64(&body); count && !body.overrun && !error; count--) {
		u64 index = take_u64(&body);

		error = catalog_add_ids(import->catalog, index, take(&body, sizeof(u64)));
	}
	return error;
}

/* In pipe mode, tool records say what the envelope of a file does. */
static int learn(struct import *import)
{
	const struct perf_reader *reader = import->reader;
	struct cursor body = perf_reader_body(reader);
	u64 feature;

	switch (reader->header.type) {
	case PERF_RECORD_HEADER_ATTR:
		return learn_attr(import, body);
	case SIMPLEPERF_RECORD_EVENT_ID:
		return learn_simpleperf_ids(import, body);
	case PERF_RECORD_HEADER_FEATURE:
		feature = take_u64(&body);
		break;
	case PERF_RECORD_HEADER_BUILD_ID:
		feature = FEATURE_BUILD_ID;
		body = (struct cursor){ (const u8 *)reader->words, reader->header.size,
					body.is_big };
		break;
	case PERF_RECORD_HEADER_TRACING_DATA:
		feature = FEATURE_TRACING_DATA;
		body = (struct cursor){ reader->payload->data, reader->payload->len };
		break;
	case SIMPLEPERF_RECORD_TRACING_DATA:
		feature = FEATURE_TRACING_DATA;
		take_u32(&body);
		break;
	default:
		return 0;
	}
	import_feature(import->stream, import->catalog, feature, body);
	return 0;
}

static int import_record(struct import *import)
{
	const struct perf_reader *reader = import->reader;
	const struct perf_event_header *header = &reader->header;
	const struct layout *layout = NULL;
	struct record record;

	if (header->type >= NOTE_EVENT && header->type < NOTE_TYPE_END)
		return fail(EBADMSG, "%s has a record of type %u, which no perf writes",
			    reader->name, header->type);
	if (header->type < PERF_RECORD_USER_TYPE_START) {
		catalog_describe(import->catalog);
		layout = catalog_layout(import->catalog, header->type, perf_reader_body(reader));
	}
	if (import->other_order)
		other_order_parse(import->other_order, &record, reader->words, layout);
	else
		record_parse(&record, (const void *)reader->words, layout);
	stream_append(import->stream, &record);
	if (reader->payload->len)
		put_packed(import, FILE_PERF_PAYLOAD, reader->payload);

	import->totals.records++;
	import->totals.samples += record_is_sample(&record);
	import->totals.lost += record_lost_count(&record);
	import->opaque_samples += record.type == PERF_RECORD_SAMPLE && !record.layout;
	return learn(import);
}

/* The user hears of it now, and whoever reads the recording does too. */
static void warning(struct import *import, char *text)
{
	say("%s: %s", import->reader->name, text);
	import_info(import->stream, "notice", text);
	g_free(text);
}

static void finish(struct import *import)
{
	const struct perf_reader *reader = import->reader;

	catalog_describe(import->catalog);
	if (import->opaque_samples)
		warning(import,
			g_strdup_printf(
				"%llu samples fit none of the events: they are kept, but no view counts them",
				import->opaque_samples));
	if (reader->defect)
		warning(import,
			g_strdup_printf(
				"the perf.data is incomplete, as %s; %llu bytes could not be read",
				reader->defect, reader->unread));
	else
		stream_note(import->stream, NOTE_END, import->totals.samples, import->totals.lost,
			    "", 0);
}

int perfdata_import(FILE *in, const char *name, FILE *out, struct import_totals *totals)
{
	struct import import = { 0 };
	int error = perf_reader_open(in, name, &import.reader);

	if (error)
		return error;
	if (import.reader->envelope.is_big != CPU_IS_BIG_ENDIAN)
		import.other_order = g_new(struct other_order, 1);
	import.stream = stream_open(out);
	import.catalog = catalog_new(name, import.stream);

	error = import_envelope(&import);
	while (!error && !ferror(out) && (error = perf_reader_next(import.reader)) > 0)
		error = import_record(&import);
	if (!error)
		finish(&import);

	import.totals.bytes = stream_close(import.stream);
	*totals = import.totals;
	g_free(import.other_order);
	catalog_free(import.catalog);
	perf_reader_close(import.reader);
	return error;
}
