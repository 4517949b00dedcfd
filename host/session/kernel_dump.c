// SPDX-License-Identifier: MIT
#include "host/session/kernel_dump.h"

#include <zlib.h>

#include "core/lib/scan.h"
#include "host/symbols/intern.h"

#define LINE_SIZE_MAX 1000
/* The parts of one dump are written within this many seconds. */
#define PARTS_APART 60
/* A device sends far fewer. */
#define FILES_MAX 256

struct part {
	const char *name;
	u64 date;	   /* in seconds */
	char reason[16];   /* from the heading, such as "Panic#2 Part1"; a console has none */
	u64 count, number; /* likewise */
	char *text;	   /* NULL if it cannot be decompressed */
	const char *body;  /* what follows the heading */
	const GByteArray *file;
};

/* pstore's deflate has no header. What comes before any damage is still of use. */
static char *inflated(const GByteArray *file)
{
	g_autofree u8 *text = g_malloc(DUMP_SIZE_MAX);
	z_stream stream = { .next_in = file->data, .avail_in = file->len };

	if (inflateInit2(&stream, -MAX_WBITS) != Z_OK)
		g_error("zlib: out of memory");
	stream.next_out = text;
	stream.avail_out = DUMP_SIZE_MAX;
	inflate(&stream, Z_FINISH);
	inflateEnd(&stream);
	return g_strndup((char *)text, stream.total_out);
}

static bool read_heading(struct part *part)
{
	size_t length = strcspn(part->text, "#\n");
	const char *at = part->text + length;

	if (length >= sizeof(part->reason) || !scan_literal(&at, "#") ||
	    !scan_number(&at, 10, &part->count) || !scan_literal(&at, " Part") ||
	    !scan_number(&at, 10, &part->number) || !scan_literal(&at, "\n"))
		return false;
	memcpy(part->reason, part->text, length);
	part->body = at;
	return true;
}

/* Its name is pstore/DATE/NAME. */
static bool read_part(struct part *part, const char *name, const GByteArray *file)
{
	*part = (struct part){ .file = file };
	if (!scan_literal(&name, "pstore/") || !scan_number(&name, 10, &part->date) ||
	    !scan_literal(&name, "/"))
		return false;
	part->name = printable(name, strlen(name));
	part->text = g_str_has_suffix(name, ".enc.z") ?
			     inflated(file) :
			     g_strndup((char *)file->data ?: "", file->len);
	part->body = part->text;
	if (!g_str_has_prefix(name, "console-") && !read_heading(part))
		g_clear_pointer(&part->text, g_free);
	if (!part->text || !*part->reason)
		part->number = 1;
	return true;
}

/* <LEVEL>[SECONDS.MICROSECONDS][CALLER] TEXT, where all but the text may be missing. */
static struct dump_line read_line(const char *text)
{
	const char *at = text;
	u64 level, seconds, microseconds, time = 0;

	if (scan_literal(&at, "<") && scan_number(&at, 10, &level) && scan_literal(&at, ">"))
		text = at;
	at = text;
	if (scan_literal(&at, "[") && scan_number(&at, 10, &seconds) && scan_literal(&at, ".") &&
	    scan_number(&at, 10, &microseconds) && scan_literal(&at, "]")) {
		time = seconds * NSEC_PER_SEC + microseconds * NSEC_PER_USEC;
		if (*at == '[' && strchr(at, ']'))
			at = strchr(at, ']') + 1;
		text = at + (*at == ' ');
	}
	return (struct dump_line){ time, printable(text, min(strlen(text), LINE_SIZE_MAX)) };
}

static void add_lines(struct kernel_dump *dump, const char *text)
{
	g_auto(GStrv) lines = g_strsplit(text, "\n", 0);

	for (char **each = lines; *each; each++) {
		struct dump_line line = read_line(g_strchomp(*each));

		if (!*line.text)
			continue;
		if (!dump->reason && g_str_has_prefix(line.text, DUMP_PANIC_PREFIX)) {
			dump->verdict = DUMP_PANIC;
			dump->reason = line.text + strlen(DUMP_PANIC_PREFIX);
		} else if (g_str_has_prefix(line.text, "softdog: Initiating system reboot")) {
			dump->verdict = max(dump->verdict, DUMP_WATCHDOG);
		}
		dump->time = max(dump->time, line.time);
		g_array_append_val(dump->lines, line);
	}
}

static bool is_older_part(const struct part *part, const struct part *first)
{
	return part->text && part->number > 1 && part->count == first->count &&
	       !strcmp(part->reason, first->reason) &&
	       max(part->date, first->date) - min(part->date, first->date) <= PARTS_APART;
}

/* The date of a copy may differ. It is needed only if there are no times to make the text unique.
 */
static const char *fingerprint_of(const struct kernel_dump *dump, const struct part *first)
{
	g_autofree char *sum = g_compute_checksum_for_data(G_CHECKSUM_SHA256, first->file->data,
							   first->file->len);
	bool needs_date = first->text && *first->reason && !dump->time;
	g_autofree char *text = g_strdup_printf("%s %llu", sum, needs_date ? first->date : 0);

	return printable(text, strlen(text));
}

static struct kernel_dump join_parts(const GArray *parts, const struct part *first)
{
	struct kernel_dump dump = {
		.name = first->name,
		.date = first->date * NSEC_PER_SEC,
		.verdict = strcmp(first->reason, "Panic") ? DUMP_NO_VERDICT : DUMP_PANIC,
		.lines = g_array_new(false, false, sizeof(struct dump_line)),
	};

	for (u32 i = 0; i < parts->len && first->text; i++) {
		const struct part *part = &g_array_index(parts, struct part, i);

		if (part == first || is_older_part(part, first))
			add_lines(&dump, part->body);
	}
	if (!first->text)
		dump.verdict = DUMP_UNREADABLE;
	dump.fingerprint = fingerprint_of(&dump, first);
	return dump;
}

static int oldest_lines_first(const void *first, const void *second)
{
	const struct part *a = first, *b = second;

	return descending(a->number, b->number)	 ?:
		       compare(a->date, b->date) ?:
						   strcmp(a->name, b->name);
}

static void clear_part(void *part)
{
	g_free(((struct part *)part)->text);
}

static void clear_dump(void *dump)
{
	g_array_unref(((struct kernel_dump *)dump)->lines);
}

GArray *kernel_dumps_of(GHashTable *files)
{
	g_autoptr(GArray) parts = g_array_new(false, false, sizeof(struct part));
	GArray *dumps = g_array_new(false, false, sizeof(struct kernel_dump));
	GHashTableIter each;
	void *name, *file;
	struct part part;

	g_array_set_clear_func(parts, clear_part);
	g_array_set_clear_func(dumps, clear_dump);
	g_hash_table_iter_init(&each, files);
	while (parts->len < FILES_MAX && g_hash_table_iter_next(&each, &name, &file))
		if (read_part(&part, name, file))
			g_array_append_val(parts, part);
	g_array_sort(parts, oldest_lines_first);
	for (u32 i = 0; i < parts->len; i++) {
		const struct part *first = &g_array_index(parts, struct part, i);
		struct kernel_dump dump;

		/* Only a compressed oops gets this far. The kernel may well have outlived it. */
		if (first->number != 1 || !strcmp(first->reason, "Oops"))
			continue;
		dump = join_parts(parts, first);
		g_array_append_val(dumps, dump);
	}
	return dumps;
}
