// SPDX-License-Identifier: MIT
#include "host/session/time_order.h"

#include <string.h>

#include "core/record/note.h"

/* Late records this close together share an entry, which holds the others back a little longer. */
#define LATE_SPAN 256

/* Until the record at index has come, one as early as time may. Both grow along the array. */
struct late {
	u64 index, time;
};

struct held {
	struct place place;
	bool has_layout;
	struct layout layout;
	u64 words[];
};

struct order {
	const GArray *late;
	unsigned int next_late;
	GPtrArray *heap; /* of struct held, the earliest first */
	u64 held_bytes;
	bool overflowed;
	order_fn *take;
	void *context;
};

void disorder_init(struct disorder *disorder)
{
	*disorder = (struct disorder){ g_array_new(false, false, sizeof(struct late)) };
}

void disorder_clear(struct disorder *disorder)
{
	g_array_unref(disorder->late);
}

void disorder_add(struct disorder *disorder, u64 index, u64 time)
{
	struct late *all = (struct late *)disorder->late->data;
	unsigned int count = disorder->late->len;

	if (time >= disorder->latest) {
		disorder->latest = time;
		return;
	}
	while (count && all[count - 1].time >= time)
		count--;
	g_array_set_size(disorder->late, count);
	if (count && all[count - 1].index / LATE_SPAN == index / LATE_SPAN)
		all[count - 1].index = index;
	else
		g_array_append_val(disorder->late, ((struct late){ index, time }));
}

struct order *order_new(const struct disorder *disorder, order_fn *take, void *context)
{
	struct order *order = g_new(struct order, 1);

	*order = (struct order){
		.late = disorder->late,
		.heap = g_ptr_array_new(),
		.take = take,
		.context = context,
	};
	return order;
}

bool order_free(struct order *order)
{
	bool overflowed = order->overflowed;

	g_ptr_array_set_free_func(order->heap, g_free);
	g_ptr_array_unref(order->heap);
	g_free(order);
	return overflowed;
}

static bool is_before(const struct held *a, const struct held *b)
{
	if (a->place.time != b->place.time)
		return a->place.time < b->place.time;
	return a->place.index < b->place.index;
}

static void heap_push(GPtrArray *heap, struct held *held)
{
	unsigned int at = heap->len;

	g_ptr_array_add(heap, held);
	for (; at && is_before(held, heap->pdata[(at - 1) / 2]); at = (at - 1) / 2)
		heap->pdata[at] = heap->pdata[(at - 1) / 2];
	heap->pdata[at] = held;
}

static struct held *heap_pop(GPtrArray *heap)
{
	struct held *first = g_ptr_array_steal_index_fast(heap, 0), *moved;
	unsigned int at = 0;

	if (!heap->len)
		return first;
	moved = heap->pdata[0];
	for (unsigned int child; (child = 2 * at + 1) < heap->len; at = child) {
		child += child + 1 < heap->len &&
			 is_before(heap->pdata[child + 1], heap->pdata[child]);
		if (!is_before(heap->pdata[child], moved))
			break;
		heap->pdata[at] = heap->pdata[child];
	}
	heap->pdata[at] = moved;
	return first;
}

static void hold(struct order *order, const struct record *record, const struct place *place)
{
	size_t size = sizeof(struct held) + record_size(record);
	struct held *held = g_malloc(size);

	held->place = *place;
	held->has_layout = record->layout;
	if (record->layout)
		held->layout = *record->layout;
	record_synthesize(record, held->words);
	order->held_bytes += size;
	heap_push(order->heap, held);
}

static int release_first(struct order *order)
{
	g_autofree struct held *held = heap_pop(order->heap);
	const struct perf_event_header *header = (const void *)held->words;
	struct record record;

	order->held_bytes -= sizeof(*held) + header->size;
	record_parse_own(&record, (void *)held->words, held->has_layout ? &held->layout : NULL);
	return order->take(order->context, &record, &held->place);
}

/* No record after the one at @index is earlier than this, unless it is the latest so far. */
static u64 horizon(struct order *order, u64 index)
{
	const struct late *all = (const struct late *)order->late->data;

	while (order->next_late < order->late->len && all[order->next_late].index <= index)
		order->next_late++;
	return order->next_late < order->late->len ? all[order->next_late].time : NEVER;
}

int order_put(struct order *order, struct record *record, const struct place *place)
{
	u64 limit = horizon(order, place->index);
	int result = 0;

	if (!order->heap->len && place->time <= limit)
		return order->take(order->context, record, place);
	hold(order, record, place);
	while (!result && order->heap->len) {
		const struct held *first = order->heap->pdata[0];

		if (first->place.time > limit) {
			if (order->held_bytes <= ORDER_HELD_MAX)
				break;
			order->overflowed = true;
		}
		result = release_first(order);
	}
	return result;
}
