// SPDX-License-Identifier: MIT
/*
 * trace.dat, version 6, for trace-cmd and KernelShark: the formats, then each CPU's tracepoints as
 * pages of the kernel's trace buffer. Pages wait in a temporary file until their order is known.
 */
#include <string.h>

#include "core/ftrace/buffer_page.h"
#include "core/lib/message.h"
#include "host/export/export.h"
#include "host/tracepoints/tep.h"
#include "host/tracepoints/tracing_data.h"

#define CPUS_MAX  8192 /* the largest NR_CPUS */
#define WORD	  sizeof(u32)
#define FLYRECORD "flyrecord"

/* Each loss ends a page, so a few bytes of a recording can ask for any amount of disk. */
#define SPOOL_BASE     (256 * MIB)
#define SPOOL_PER_BYTE 1024

struct cpu {
	u8 *page;
	u32 used;      /* of the page's data */
	u64 time;      /* of its last entry */
	GArray *pages; /* their numbers in the temporary file */
	bool missed;
	u64 nr_missed;
};

struct writer {
	struct ftrace_page_layout layout;
	u32 capacity; /* of a page's data, less the room for a count of losses */
	struct cpu cpus[CPUS_MAX];
	u32 nr_cpus;
	FILE *spool;
	u32 nr_pages;
	GHashTable *comms; /* by tid */
	bool missed;	   /* since the last sample */
	u64 nr_missed, left_out;
};

static void end_page(struct writer *writer, struct cpu *cpu)
{
	const struct ftrace_page_layout *layout = &writer->layout;
	u32 commit = cpu->used;

	if (!cpu->used)
		return;
	if (cpu->missed)
		commit |= FTRACE_MISSED_EVENTS | (cpu->nr_missed ? FTRACE_MISSED_STORED : 0);
	store_bytes(cpu->page + layout->commit_offset, commit, layout->long_size);
	store_bytes(cpu->page + layout->data_offset + cpu->used, cpu->nr_missed, layout->long_size);
	fwrite(cpu->page, layout->size, 1, writer->spool);
	g_array_append_val(cpu->pages, writer->nr_pages);
	writer->nr_pages++;
	memset(cpu->page, 0, layout->size);
	cpu->used = 0;
}

static void put(const struct writer *writer, struct cpu *cpu, const void *bytes, size_t size)
{
	memcpy(cpu->page + writer->layout.data_offset + cpu->used, bytes, size);
	cpu->used += ALIGN_UP(size, WORD);
}

static void put_word(const struct writer *writer, struct cpu *cpu, u32 word)
{
	put(writer, cpu, &word, sizeof(word));
}

static void put_header(const struct writer *writer, struct cpu *cpu, u32 type, u64 delta)
{
	put_word(writer, cpu,
		 type << FTRACE_TYPE_SHIFT | delta % BIT(FTRACE_DELTA_BITS) << FTRACE_DELTA_SHIFT);
}

/* The most that an entry takes: a time extension, a header, a length and the payload. */
static u32 entry_size(struct bytes payload)
{
	return 4 * WORD + ALIGN_UP(payload.size, WORD);
}

static void put_entry(struct writer *writer, struct cpu *cpu, u64 time, struct bytes payload)
{
	u32 words = ALIGN_UP(payload.size, WORD) / WORD;
	u64 delta = time - cpu->time;

	/* Only the start of a page can tell of a loss, or go back in time. */
	if (writer->missed || delta >> FTRACE_DELTA_BITS > UINT32_MAX ||
	    cpu->used + entry_size(payload) > writer->capacity)
		end_page(writer, cpu);
	if (!cpu->used) {
		memcpy(cpu->page + writer->layout.time_offset, &time, sizeof(time));
		cpu->missed = writer->missed;
		cpu->nr_missed = writer->nr_missed;
		writer->missed = false;
		writer->nr_missed = delta = 0;
	}
	cpu->time = time;

	if (delta >> FTRACE_DELTA_BITS) {
		put_header(writer, cpu, FTRACE_TYPE_TIME_EXTEND, delta);
		put_word(writer, cpu, delta >> FTRACE_DELTA_BITS);
		delta = 0;
	}
	put_header(writer, cpu, words > FTRACE_TYPE_DATA_MAX ? FTRACE_TYPE_LONG : words, delta);
	if (words > FTRACE_TYPE_DATA_MAX)
		put_word(writer, cpu, (words + 1) * WORD);
	put(writer, cpu, payload.at, payload.size);
}

static int take_occurrence(void *context, const struct occurrence *occurrence)
{
	struct writer *writer = context;
	struct bytes payload = occurrence->sample->raw;
	u32 number = occurrence->cpu == UNKNOWN_ID ? 0 : occurrence->cpu;
	struct cpu *cpu;

	if (!occurrence->event->layout.tracepoint ||
	    occurrence->event != occurrence->record->event || !payload.size || number >= CPUS_MAX ||
	    entry_size(payload) > writer->capacity) {
		writer->left_out++;
		return 0;
	}
	cpu = &writer->cpus[number];
	if (!cpu->page) {
		cpu->page = g_malloc0(writer->layout.size);
		cpu->pages = g_array_new(false, false, sizeof(u32));
		writer->nr_cpus = max(writer->nr_cpus, number + 1);
	}
	put_entry(writer, cpu, occurrence->time, payload);
	if ((u64)writer->nr_pages * writer->layout.size >
	    SPOOL_BASE + SPOOL_PER_BYTE * occurrence->session->totals.bytes)
		return fail(
			EFBIG,
			"the export would be over %u times as large as the recording\npick a part with --time",
			SPOOL_PER_BYTE);
	if (occurrence->task->named && occurrence->task->tid)
		g_hash_table_insert(writer->comms, GUINT_TO_POINTER(occurrence->task->tid),
				    (char *)occurrence->task->comm);
	return 0;
}

/* A loss does not name its CPU, but it stands right before that CPU's next sample. */
static int take_record(void *context, const struct record *record)
{
	struct writer *writer = context;
	size_t size;
	const struct note *note = record->type == NOTE_LOSS ? note_of(record, &size) : NULL;

	if (record_lost_count(record) || (note && note->b == LOSS_DAMAGE) ||
	    (note && note->b == LOSS_TIER_CHANGE && !note->a)) {
		writer->missed = true;
		writer->nr_missed += record_lost_count(record);
	}
	return 0;
}

/* Readers take a function to reach to the next, and the last one to have no length. */
static char *kallsyms_text(const struct session *session)
{
	const GArray *symbols = session->kernel_symbols;
	GString *text = g_string_new(NULL);

	for (unsigned int i = 0; i < symbols->len; i++) {
		const struct kernel_symbol *symbol = &g_array_index(symbols, struct kernel_symbol,
								    i);
		u64 end = symbol->address + symbol->size;

		g_string_append_printf(text, "%llx t %s", symbol->address, symbol->name);
		if (symbol->module)
			g_string_append_printf(text, "\t[%s]", symbol->module);
		g_string_append_c(text, '\n');
		if (i + 1 == symbols->len || symbol[1].address > end)
			g_string_append_printf(text, "%llx t [unknown]\n", end);
	}
	return g_string_free(text, false);
}

static void add_cmdline(void *tid, void *comm, void *text)
{
	g_string_append_printf(text, "%u %s\n", GPOINTER_TO_UINT(tid), (const char *)comm);
}

static void write_head(const struct writer *writer, const struct session *session, FILE *out)
{
	g_autofree char *kallsyms = kallsyms_text(session);
	g_autoptr(GString) cmdlines = g_string_new(NULL);
	g_autoptr(GByteArray) head = NULL;
	u32 page_size = writer->layout.size;
	u64 data_start, offset;

	g_hash_table_foreach(writer->comms, add_cmdline, cmdlines);
	head = tracing_data_build(session, TRACING_DATA_TRACE_CMD, kallsyms, cmdlines->str);
	g_byte_array_append(head, (const u8 *)&writer->nr_cpus, sizeof(u32));
	g_byte_array_append(head, (const u8 *)FLYRECORD, sizeof(FLYRECORD));

	data_start = offset = ALIGN_UP(head->len + 2 * sizeof(u64) * writer->nr_cpus, page_size);
	for (const struct cpu *cpu = writer->cpus; cpu < writer->cpus + writer->nr_cpus; cpu++) {
		u64 place[] = { offset, cpu->page ? (u64)cpu->pages->len * page_size : 0 };

		g_byte_array_append(head, (const u8 *)place, sizeof(place));
		offset += place[1];
	}
	fwrite(head->data, 1, head->len, out);
	for (offset = head->len; offset < data_start; offset++)
		putc(0, out);
}

static int write_file(struct writer *writer, const struct session *session, FILE *out)
{
	struct cpu *end = writer->cpus + writer->nr_cpus;
	u32 size = writer->layout.size;

	if (!writer->nr_cpus)
		return fail(ENODATA,
			    "none of the samples is a tracepoint's or a function tracer's");
	for (struct cpu *cpu = writer->cpus; cpu < end; cpu++)
		end_page(writer, cpu);
	if (fflush(writer->spool) || ferror(writer->spool))
		return fail(errno, "cannot write a temporary file: %m");

	write_head(writer, session, out);
	for (const struct cpu *cpu = writer->cpus; cpu < end; cpu++) {
		for (unsigned int i = 0; cpu->page && i < cpu->pages->len; i++) {
			off_t offset = (off_t)g_array_index(cpu->pages, u32, i) * size;

			if (fseeko(writer->spool, offset, SEEK_SET) ||
			    !fread(cpu->page, size, 1, writer->spool))
				return fail(EIO, "cannot read a temporary file back");
			fwrite(cpu->page, size, 1, out);
		}
	}
	if (writer->left_out)
		say("left out %llu samples: trace.dat holds only tracepoints", writer->left_out);
	return 0;
}

static int write_tracedat(struct session *session, FILE *out)
{
	const char *header = (const char *)session_file(session, "header_page").at;
	g_autofree struct writer *writer = g_new0(struct writer, 1);
	struct replay replay = { .record = take_record,
				 .occurrence = take_occurrence,
				 .context = writer };
	struct ftrace_page_layout *layout = &writer->layout;
	int error;

	if (!header || ftrace_page_layout_parse(layout, header) ||
	    layout->size != kernel_page_size(session) || layout->size < 4 * KIB)
		return fail(ENODATA,
			    "%s has no tracepoints, and trace.dat holds nothing else\n"
			    "export a profile with --format perf",
			    session->path);
	writer->capacity = layout->size - layout->data_offset - layout->long_size;
	writer->spool = tmpfile();
	if (!writer->spool)
		return fail(errno, "cannot make a temporary file: %m");
	writer->comms = g_hash_table_new(NULL, NULL);

	error = session_replay(session, &replay) ?: write_file(writer, session, out);

	for (struct cpu *cpu = writer->cpus; cpu < writer->cpus + writer->nr_cpus; cpu++) {
		g_free(cpu->page);
		g_clear_pointer(&cpu->pages, g_array_unref);
	}
	g_hash_table_unref(writer->comms);
	fclose(writer->spool);
	return error;
}

static const struct export_format tracedat = {
	.name = "trace.dat",
	.suffix = ".dat",
	.write = write_tracedat,
};
EXPORT_FORMAT(tracedat);
