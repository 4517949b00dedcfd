// SPDX-License-Identifier: MIT
/* Profiles, as Perfetto's profiler writes them: a sequence of interned stacks for each event. */
#include "host/export/perfetto/perfetto_writer.h"
#include "host/symbols/intern.h"

/* Perfetto puts a slash before a mapping's path, and knows the kernel by this one. */
#define KERNEL_MAPPING "kernel"
/* Past this, a sequence forgets its stacks, and writes each again under a new id when it recurs. */
#define STACK_BYTES_MAX MIB
/* What remembering a stack takes, besides its frames. */
#define STACK_COST 96

struct profile_sequence {
	u32 id;
	GHashTable *interned; /* the set of frames and objects that it has */
	GHashTable *stacks;   /* a GBytes of frame ids, outermost first, to the stack's id */
	size_t stack_bytes;
	u32 last_stack;
	u64 counts[PERFETTO_CPUS];
};

static const struct object no_object = { "", .id = UINT32_MAX };
static const struct frame cut_frame = { STACK_CUT_NAME, &no_object, .id = UINT32_MAX };

static void free_sequence(void *pointer)
{
	struct profile_sequence *sequence = pointer;

	g_hash_table_unref(sequence->interned);
	g_hash_table_unref(sequence->stacks);
	g_free(sequence);
}

static guint stack_hash(const void *ids)
{
	return hash_bytes(g_bytes_get_data((GBytes *)ids, NULL), g_bytes_get_size((GBytes *)ids));
}

GHashTable *profile_table_new(void)
{
	return g_hash_table_new_full(g_str_hash, g_str_equal, NULL, free_sequence);
}

static struct profile_sequence *sequence_of(struct perfetto *perfetto,
					    const struct occurrence *occurrence)
{
	const char *name = occurrence->event->name;
	struct profile_sequence *sequence = g_hash_table_lookup(perfetto->profiles, name);
	size_t defaults, sample, timebase;
	GByteArray *packet;

	if (sequence)
		return sequence;
	sequence = g_new0(struct profile_sequence, 1);
	sequence->interned = g_hash_table_new(NULL, NULL);
	sequence->stacks = g_hash_table_new_full(stack_hash, g_bytes_equal,
						 (GDestroyNotify)g_bytes_unref, NULL);
	g_hash_table_insert(perfetto->profiles, (void *)name, sequence);
	sequence->id = MAIN_SEQUENCE + g_hash_table_size(perfetto->profiles);

	packet = packet_begin(perfetto, sequence->id, occurrence->time);
	pb_number(packet, PACKET_FLAGS, STATE_CLEARED);
	defaults = pb_begin(packet, PACKET_DEFAULTS);
	sample = pb_begin(packet, DEFAULTS_SAMPLE);
	timebase = pb_begin(packet, SAMPLE_DEFAULTS_TIMEBASE);
	pb_string(packet, TIMEBASE_NAME, name);
	pb_end(packet, timebase);
	pb_end(packet, sample);
	packet_close(perfetto, defaults, NULL);
	return sequence;
}

static size_t begin_entry(GByteArray *packet, unsigned int table, u32 id)
{
	size_t entry = pb_begin(packet, table);

	pb_number(packet, ENTRY_ID, id);
	return entry;
}

static void intern_string(GByteArray *packet, unsigned int table, u32 id, const char *text)
{
	size_t entry = begin_entry(packet, table, id);

	pb_string(packet, STRING_TEXT, text);
	pb_end(packet, entry);
}

static void intern_object(GByteArray *packet, const struct object *object)
{
	const char *path = object->kind == OBJECT_KERNEL ? KERNEL_MAPPING : object->path;
	size_t entry;

	intern_string(packet, INTERNED_PATH, object->id, path + (*path == '/'));
	entry = begin_entry(packet, INTERNED_MAPPING, object->id);
	pb_number(packet, MAPPING_PATH, object->id);
	pb_end(packet, entry);
}

static void intern_frame(GByteArray *packet, GHashTable *interned, const struct frame *frame)
{
	size_t entry;

	if (!g_hash_table_add(interned, (void *)frame))
		return;
	if (g_hash_table_add(interned, (void *)frame->object))
		intern_object(packet, frame->object);
	intern_string(packet, INTERNED_FUNCTION, frame->id, frame->function);
	entry = begin_entry(packet, INTERNED_FRAME, frame->id);
	pb_number(packet, FRAME_FUNCTION, frame->id);
	pb_number(packet, FRAME_MAPPING, frame->object->id);
	pb_number(packet, FRAME_OFFSET, 0);
	pb_end(packet, entry);
}

static void write_stack(GByteArray *packet, struct profile_sequence *sequence,
			const struct stack *stack, const u32 *ids, unsigned int count)
{
	size_t data = pb_begin(packet, PACKET_INTERNED), entry;

	if (stack->end != STACK_WHOLE)
		intern_frame(packet, sequence->interned, &cut_frame);
	for (unsigned int i = 0; i < stack->depth; i++)
		intern_frame(packet, sequence->interned, stack->frames[i]->plain);
	entry = begin_entry(packet, INTERNED_STACK, ++sequence->last_stack);
	for (unsigned int i = 0; i < count; i++)
		pb_number(packet, STACK_FRAME, ids[i]);
	pb_end(packet, entry);
	pb_end(packet, data);
}

/* Returns its id. Not by stack_intern(), which would keep every distinct stack for good. */
static u32 intern_stack(GByteArray *packet, struct profile_sequence *sequence,
			const struct stack *stack)
{
	g_autoptr(GBytes) key = NULL;
	u32 ids[STACK_DEPTH_MAX + 1], id;
	unsigned int count = 0;

	if (stack->end != STACK_WHOLE)
		ids[count++] = cut_frame.id;
	for (unsigned int i = stack->depth; i--;)
		ids[count++] = stack->frames[i]->plain->id;
	key = g_bytes_new(ids, count * sizeof(*ids));
	id = GPOINTER_TO_UINT(g_hash_table_lookup(sequence->stacks, key));
	if (id)
		return id;
	if (sequence->stack_bytes > STACK_BYTES_MAX) {
		g_hash_table_remove_all(sequence->stacks);
		sequence->stack_bytes = 0;
	}
	write_stack(packet, sequence, stack, ids, count);
	sequence->stack_bytes += STACK_COST + g_bytes_get_size(key);
	g_hash_table_insert(sequence->stacks, g_bytes_ref(key),
			    GUINT_TO_POINTER(sequence->last_stack));
	return sequence->last_stack;
}

/* What is traced, hit by hit, goes on its task's track of events. */
static bool is_profile(const struct event *event)
{
	return !event->layout.tracepoint && (event->flags & NOTE_EVENT_PROFILE ||
					     event->attr.freq || event->attr.sample_period != 1);
}

bool samples_put(struct perfetto *perfetto, const struct occurrence *occurrence)
{
	u32 cpu = occurrence->cpu < PERFETTO_CPUS ? occurrence->cpu : 0;
	struct profile_sequence *sequence;
	const struct stack *stack;
	GByteArray *packet;
	size_t sample;
	u32 pid = 0, stack_id;

	if (!is_profile(occurrence->event))
		return false;
	if (occurrence->task->tid)
		pid = owner_of_thread(perfetto, occurrence->task, occurrence->time)->pid;
	sequence = sequence_of(perfetto, occurrence);
	sequence->counts[cpu] += occurrence->period;
	stack = occurrence_exact_stack(occurrence);

	packet = packet_begin(perfetto, sequence->id, occurrence->time);
	pb_number(packet, PACKET_FLAGS, NEEDS_STATE);
	stack_id = intern_stack(packet, sequence, stack);
	sample = pb_begin(packet, PACKET_SAMPLE);
	pb_number(packet, SAMPLE_CPU, cpu);
	pb_number(packet, SAMPLE_PID, pid);
	pb_number(packet, SAMPLE_TID, occurrence->task->tid);
	pb_number(packet, SAMPLE_STACK, stack_id);
	pb_number(packet, SAMPLE_MODE, stack->frames[0]->kernel ? MODE_KERNEL : MODE_USER);
	pb_number(packet, SAMPLE_COUNT, sequence->counts[cpu]);
	packet_close(perfetto, sample, NULL);
	return true;
}
