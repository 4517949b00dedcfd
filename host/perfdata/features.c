// SPDX-License-Identifier: MIT
#include "host/perfdata/features.h"

#include "host/perfdata/other_order.h"

void import_info(struct stream *stream, const char *key, const char *value)
{
	g_autofree char *line = g_strdup_printf("%s=%.*s", key, NOTE_DATA_MAX / 2, value);
	size_t length = strlen(g_strdelimit(line, "\n", ' '));

	line[length] = '\n';
	if (*value)
		stream_note(stream, NOTE_INFO, 0, 0, line, length + 1);
}

static void import_command_line(struct stream *stream, struct cursor section)
{
	g_autoptr(GString) line = g_string_new(NULL);

	for (u32 count = take_u32(&section); count && !section.overrun; count--)
		g_string_append_printf(line, line->len ? " %s" : "%s",
				       take_padded_string(&section));
	import_info(stream, "command", line->str);
}

static void import_cpus(struct stream *stream, struct cursor section)
{
	g_autofree char *count = g_strdup_printf("%u", take_u32(&section));

	if (!section.overrun)
		import_info(stream, "cpus", count);
}

static void import_build_ids(struct stream *stream, struct cursor section)
{
	while (section.left) {
		struct cursor fixed = take(&section, sizeof(struct perf_build_id)), path;
		struct perf_build_id entry = { 0 };
		g_autofree char *name = NULL;
		size_t size = BUILD_ID_MAX;

		memcpy(&entry, fixed.at, fixed.left);
		if (fixed.is_big != CPU_IS_BIG_ENDIAN)
			perf_header_swap(&entry.header);
		path = take(&section, entry.header.size - sizeof(entry));
		if (section.overrun)
			return;
		if (entry.header.misc & PERF_RECORD_MISC_BUILD_ID_SIZE)
			size = min(size, entry.id_size);
		name = g_strdup_printf("build-id/%.*s", (int)path.left, path.at);
		stream_file(stream, name, entry.id, size);
	}
}

void import_feature(struct stream *stream, struct catalog *catalog, u64 feature,
		    struct cursor section)
{
	switch (feature) {
	case FEATURE_TRACING_DATA:
		catalog_read_formats(catalog, section);
		break;
	case FEATURE_BUILD_ID:
		import_build_ids(stream, section);
		break;
	case FEATURE_HOSTNAME:
		import_info(stream, "hostname", take_padded_string(&section));
		break;
	case FEATURE_OSRELEASE:
		import_info(stream, "release", take_padded_string(&section));
		break;
	case FEATURE_ARCH:
		import_info(stream, "machine", take_padded_string(&section));
		break;
	case FEATURE_NRCPUS:
		import_cpus(stream, section);
		break;
	case FEATURE_CMDLINE:
		import_command_line(stream, section);
		break;
	case FEATURE_EVENT_DESC:
		catalog_read_names(catalog, section);
		break;
	case FEATURE_GROUP_DESC:
		catalog_read_groups(catalog, section);
		break;
	}
}
