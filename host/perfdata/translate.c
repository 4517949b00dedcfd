// SPDX-License-Identifier: MIT
/* The first pass gathers the ids and the size of the records, which the header needs. */
#include "host/perfdata/translate.h"

#include "core/lib/message.h"
#include "host/perfdata/data_maps.h"
#include "host/perfdata/event_ids.h"
#include "host/session/session_replay.h"

#define RECORDS_PER_ROUND	 4096
#define RECORD_SIZE_MAX		 (RECORD_MAX - sizeof(u64))
#define KERNEL_PID		 UINT32_MAX
#define KSYMBOL_NAME_MAX	 256
#define KSYMBOL_TYPE_OUT_OF_LINE 2

struct translation {
	struct session *session;
	struct perf_file file;
	struct perf_file_event *events; /* by index in the recording */
	FILE *out;			/* NULL in the first pass */
	u64 records, dropped;
	bool copies_stacks, lacks_files;
	bool names_kernel; /* by KSYMBOL records, in place of its mappings */
	bool *named;	   /* for each kernel symbol: its record has been written */

	/* A sample waits for its occurrences, which say whether the filters want it. */
	size_t held_size;
	bool refused, wanted;
	u64 held[RECORD_MAX / sizeof(u64)];
	u64 scratch[RECORD_MAX / sizeof(u64)];
};

static void put_bytes(struct translation *t, const void *bytes, size_t size)
{
	if (t->out)
		fwrite(bytes, 1, size, t->out);
	t->file.data_size += size;
}

static void put_record(struct translation *t, const void *bytes, size_t size)
{
	static const struct perf_event_header round = { PERF_RECORD_FINISHED_ROUND, 0,
							sizeof(round) };

	put_bytes(t, bytes, size);
	/* Without rounds, perf would hold the whole file to sort it. */
	if (++t->records % RECORDS_PER_ROUND == 0)
		put_bytes(t, &round, sizeof(round));
}

static struct perf_file_event *event_of(const struct translation *t, const struct record *record)
{
	u16 index = record->layout->event;

	return index < t->session->nr_events && t->events[index].event ? &t->events[index] : NULL;
}

static void note_build_id(struct translation *t, const struct record *record)
{
	const char *path = record_string(record, sizeof(struct mmap2_body));
	const struct mmap2_body *map = (const void *)record->body.at;

	if (!path || !(record->misc & PERF_RECORD_MISC_MMAP_BUILD_ID))
		return;
	perf_file_add_build_id(&t->file, g_str_has_prefix(path, KERNEL_PATH) ? KERNEL_PATH : path,
			       map->pid == KERNEL_PID,
			       (struct bytes){ map->file.build_id, map->file.build_id_size });
}

static void put_side_band(struct translation *t, struct record record)
{
	struct perf_file_event *event = event_of(t, &record);

	if (!event) {
		event = t->file.events->pdata[0];
		record.sample.id = record.sample.identifier = 0;
	}
	if (!(record.layout->sample_type & PERF_SAMPLE_TID))
		record.sample.pid = record.sample.tid = UNKNOWN_ID;
	perf_event_adopt(event, &record);
	if (record_size(&record) > RECORD_SIZE_MAX) {
		t->dropped++;
		return;
	}
	if (record.type == PERF_RECORD_MMAP2)
		note_build_id(t, &record);
	put_record(t, t->scratch, record_synthesize(&record, t->scratch));
}

static void put_data_map(void *t, const struct record *mapping)
{
	put_side_band(t, *mapping);
}

static void put_made_up(struct translation *t, u32 type, const void *body, size_t size)
{
	struct record record;

	sideband_build(&record, type, PERF_RECORD_MISC_KERNEL, t->session->time, body, size);
	put_side_band(t, record);
}

static int compare_to_symbol(const void *key, const void *element)
{
	const struct kernel_symbol *symbol = element;
	u64 address = *(const u64 *)key;

	return address < symbol->address ? -1 : address - symbol->address >= symbol->size;
}

/*
 * perf misplaces a KSYMBOL that lies inside a mapping. So modules get none, and the kernel's,
 * without which perf warns, shrinks to a byte that holds no code.
 */
static void put_kernel_map(struct translation *t, struct record record)
{
	g_autofree struct mmap2_body *map = g_memdup2(record.body.at, record.body.size);

	if (!g_str_has_prefix(map->path, KERNEL_PATH))
		return;
	map->start--;
	map->length = 1;
	record.body.at = (const u8 *)map;
	put_side_band(t, record);
}

static bool maps_kernel(const struct record *record)
{
	return record->type == PERF_RECORD_MMAP2 && record->layout &&
	       record_string(record, sizeof(struct mmap2_body)) &&
	       ((const struct mmap2_body *)record->body.at)->pid == KERNEL_PID;
}

static void name_address(struct translation *t, u64 address)
{
	const GArray *symbols = t->session->kernel_symbols;
	const struct kernel_symbol *symbol = bsearch(&address, symbols->data, symbols->len,
						     sizeof(*symbol), compare_to_symbol);
	u64 words[(sizeof(struct ksymbol_body) + KSYMBOL_NAME_MAX) / sizeof(u64)] = { 0 };
	struct ksymbol_body *body = (void *)words;
	bool *named;

	/* A BPF program has a record of its own. */
	if (!symbol || !g_strcmp0(symbol->module, "[bpf]"))
		return;
	named = &t->named[symbol - (const struct kernel_symbol *)symbols->data];
	if (*named)
		return;
	*named = true;
	*body = (struct ksymbol_body){ symbol->address, symbol->size, KSYMBOL_TYPE_OUT_OF_LINE };
	g_strlcpy(body->name, symbol->name, KSYMBOL_NAME_MAX);
	put_made_up(t, PERF_RECORD_KSYMBOL, body,
		    sizeof(*body) + ALIGN_UP(strlen(body->name) + 1, sizeof(u64)));
}

static void name_kernel_frames(struct translation *t, const struct sample *sample)
{
	if (!t->names_kernel)
		return;
	name_address(t, sample->ip);
	for (u32 i = 0; i < sample->chain.nr && sample->chain.at[i] != PERF_CONTEXT_USER; i++)
		name_address(t, sample->chain.at[i]);
}

/* The added fields can make the largest stack copies too large. */
static void trim_stack(struct record *record)
{
	struct sample *sample = &record->sample;
	size_t size = record_size(record);

	if (size <= RECORD_SIZE_MAX || size - RECORD_SIZE_MAX >= sample->stack_size)
		return;
	sample->stack_size -= size - RECORD_SIZE_MAX;
	sample->stack.size = min(sample->stack.size, sample->stack_size);
	sample->stack_used = min(sample->stack_used, sample->stack_size);
}

static void hold_sample(struct translation *t, struct record record)
{
	struct perf_file_event *event = event_of(t, &record);

	if (!event) {
		t->dropped++;
		return;
	}
	if (!(record.layout->sample_type & PERF_SAMPLE_PERIOD))
		record.sample.period = event->attr.freq ? 1 : event->attr.sample_period;
	if (event->event->flags & NOTE_EVENT_PROFILE)
		record.sample.period *= t->session->thinning;
	perf_events_learn_group(t->file.events, event, &record.sample);
	perf_event_adopt(event, &record);
	trim_stack(&record);
	if (record_size(&record) > RECORD_SIZE_MAX) {
		t->dropped++;
		return;
	}
	name_kernel_frames(t, &record.sample);
	t->file.nr_cpus = max(t->file.nr_cpus, record.sample.cpu + 1);
	t->held_size = record_synthesize(&record, t->held);
}

static void release_sample(struct translation *t)
{
	if (t->held_size && (t->wanted || !t->refused))
		put_record(t, t->held, t->held_size);
	t->held_size = 0;
	t->wanted = t->refused = false;
}

static void take_note(struct translation *t, u32 type, const struct note *note)
{
	struct lost_body lost = { perf_event_own_id(t->file.events->pdata[0]) };

	if (type != NOTE_LOSS || t->session->is_repeat || note->b == LOSS_NAMES ||
	    note->b > LOSS_DAMAGE || !period_holds(t->session->period, t->session->time))
		return;
	lost.count = note->b == LOSS_DAMAGE ? 0 : note->a;
	put_made_up(t, PERF_RECORD_LOST, &lost, sizeof(lost));
}

static int take_record(void *context, const struct record *record)
{
	struct translation *t = context;
	size_t size;
	const struct note *note = note_of(record, &size);

	release_sample(t);
	/* perf gives up on a file at the first record of a type that it does not know. */
	if (note)
		take_note(t, record->type, note);
	else if (record_is_sample(record))
		hold_sample(t, *record);
	else if (t->names_kernel && maps_kernel(record))
		put_kernel_map(t, *record);
	else if (record->layout && record->type && record->type <= PERF_RECORD_CALLCHAIN_DEFERRED)
		put_side_band(t, *record);
	else if (record->type == PERF_RECORD_FINISHED_INIT)
		put_record(t, &(struct perf_event_header){ record->type, 0, sizeof(u64) },
			   sizeof(u64));
	else if (record->type < PERF_RECORD_USER_TYPE_START)
		t->dropped++;
	if (t->copies_stacks && record->type == PERF_RECORD_MMAP2 && record->layout)
		t->lacks_files |= !data_maps_each(record, put_data_map, t);
	return 0;
}

static int take_occurrence(void *context, const struct occurrence *occurrence)
{
	struct translation *t = context;

	*(occurrence->wanted ? &t->wanted : &t->refused) = true;
	return 0;
}

static int pass(struct translation *t)
{
	const struct replay replay = { take_record, take_occurrence, t,
				       .unwanted_occurrences = true, .repeats = true };
	g_autofree bool *named = g_new0(bool, t->session->kernel_symbols->len);
	int error;

	t->named = named;
	t->records = t->dropped = t->file.data_size = 0;
	/* To perf, a file with no records at all is one that was never finished. */
	put_bytes(t, &(struct perf_event_header){ PERF_RECORD_FINISHED_ROUND, 0, sizeof(u64) },
		  sizeof(u64));
	error = session_replay(t->session, &replay);
	release_sample(t);
	return error;
}

static int write_file(struct translation *t, FILE *out)
{
	struct envelope envelope;
	int error = pass(t);

	if (error)
		return error;
	envelope_init(&envelope);
	perf_file_envelope(&t->file, &envelope);
	fwrite(envelope.head->data, 1, envelope.head->len, out);
	t->out = out;
	error = pass(t);
	fwrite(envelope.tail->data, 1, envelope.tail->len, out);
	envelope_clear(&envelope);
	if (t->dropped)
		say("left out %llu records that perf could not read", t->dropped);
	if (t->lacks_files)
		say("perf will not unwind through the files that were not found here\n"
		    "give --sysroot or --symbols; 'mote-host report' lists them");
	return error;
}

int perfdata_translate(struct session *session, FILE *out)
{
	g_autofree struct translation *t = g_new0(struct translation, 1);
	g_autofree struct perf_file_event *events = g_new0(struct perf_file_event,
							   session->nr_events);
	g_autoptr(GPtrArray) listed = perf_events_list(session, events);
	g_autoptr(GByteArray) build_ids = g_byte_array_new();
	g_autoptr(GHashTable) paths = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);

	if (!listed->len)
		return fail(ENODATA, "%s describes no event, and a perf.data file needs one",
			    session->path);
	for (unsigned int i = 0; i < session->nr_events; i++)
		t->copies_stacks |= !!(session->events[i].attr.sample_type &
				       PERF_SAMPLE_STACK_USER);
	t->names_kernel = session->kernel_symbols->len && !kernel_file_given();
	t->session = session;
	t->events = events;
	t->file = (struct perf_file){ session, listed, build_ids, paths };
	return write_file(t, out);
}
