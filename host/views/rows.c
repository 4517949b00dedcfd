// SPDX-License-Identifier: MIT
#include "host/views/rows.h"

#include <stdio.h>
#include <string.h>

#include "core/lib/message.h"
#include "host/symbols/intern.h"

/* A longer value pushes the rest of its own line to the right. */
#define COLUMN_WIDTH_MAX 40

static const struct {
	const char *heading;
	const char *names[4]; /* ours, then perf's */
	unsigned int profile_key;
} keys[NR_KEYS] = {
	[KEY_WEIGHT] = { "Weight", { "weight", "weight1", "local_weight" }, PROFILE_WEIGHT },
	[KEY_WEIGHT2] = { "Weight2", { "weight2", "ins_lat", "local_ins_lat" }, PROFILE_WEIGHT },
	[KEY_WEIGHT3] = { "Weight3", { "weight3", "retire_lat", "p_stage_cyc" }, PROFILE_WEIGHT },
	[KEY_CPU] = { "CPU", { "cpu" }, PROFILE_CPU },
	[KEY_PID] = { "PID", { "pid" }, PROFILE_PID },
	[KEY_TID] = { "TID", { "tid" }, PROFILE_TID },
	[KEY_TASK] = { "Task", { "task", "comm" }, PROFILE_COMM },
	[KEY_CGROUP] = { "Cgroup", { "cgroup" }, PROFILE_CGROUP },
	[KEY_FILE] = { "File", { "file", "dso" } },
	[KEY_SYMBOL] = { "Function", { "symbol", "sym", "function" } },
	[KEY_SOURCE] = { "Source", { "srcline" }, PROFILE_ADDRESS },
};

DEFINE_BYTES_KEY(row, offsetof(struct row, samples))

static int unknown_key(const char *name)
{
	g_autoptr(GString) names = g_string_new(NULL);

	for (int key = NR_KEYS; key--;)
		g_string_append_printf(names, key ? "%s, " : "%s", keys[key].names[0]);
	return misuse("cannot sort by '%s'\nthe keys are: %s", name, names->str);
}

int sort_order_parse(struct sort_order *order, const char *text)
{
	g_autofree char *lower = g_ascii_strdown(text, -1);
	g_auto(GStrv) names = g_strsplit(lower, ",", 0);

	order->nr_keys = 0;
	for (char **name = names; *name; name++) {
		enum sort_key key = 0;

		while (key < NR_KEYS && !g_strv_contains(keys[key].names, g_strstrip(*name)))
			key++;
		if (key == NR_KEYS)
			return unknown_key(*name);
		if (!sort_order_has(order, key))
			order->keys[order->nr_keys++] = key;
	}
	return order->nr_keys ? 0 : unknown_key(text);
}

bool sort_order_has(const struct sort_order *order, enum sort_key key)
{
	for (unsigned int i = 0; i < order->nr_keys; i++)
		if (order->keys[i] == key)
			return true;
	return false;
}

unsigned int sort_order_profile_keys(const struct sort_order *order)
{
	unsigned int needed = 0;

	for (unsigned int i = 0; i < order->nr_keys; i++)
		needed |= keys[order->keys[i]].profile_key;
	return needed;
}

static const char *source_of(const struct frame *frame)
{
	g_autofree char *text = NULL;

	if (frame->source)
		text = g_strdup_printf("%s:%u", frame->source, frame->line);
	else
		text = g_strdup_printf("%s+0x%llx", frame->function,
				       frame->named ? frame->offset : frame->address);
	return printable(text, SIZE_MAX);
}

static u64 value_of(enum sort_key key, const struct profile_entry *entry, const struct frame *frame)
{
	/* clang-format off */
	switch (key) {
	case KEY_CPU:    return entry->cpu;
	case KEY_PID:    return entry->pid;
	case KEY_TID:    return entry->tid;
	case KEY_TASK:   return (uintptr_t)entry->comm;
	case KEY_CGROUP: return (uintptr_t)(entry->cgroup ?: "-");
	case KEY_FILE:   return (uintptr_t)frame->object->name;
	case KEY_SYMBOL: return (uintptr_t)frame->function;
	case KEY_SOURCE: return (uintptr_t)source_of(frame);
	default:         return entry->weight[key - KEY_WEIGHT];
	}
	/* clang-format on */
}

static struct row *row_for(GHashTable *rows, const struct sort_order *order,
			   const struct profile_entry *entry, const struct frame *frame)
{
	struct row wanted = { 0 }, *row;

	for (unsigned int i = 0; i < order->nr_keys; i++)
		wanted.values[i] = value_of(order->keys[i], entry, frame);
	row = g_hash_table_lookup(rows, &wanted);
	if (!row) {
		keep_account(sizeof(wanted));
		row = g_memdup2(&wanted, sizeof(wanted));
		g_hash_table_add(rows, row);
	}
	return row;
}

static void row_free(void *data)
{
	struct row *row = data;

	keep_account(-(s64)sizeof(*row));
	g_clear_pointer(&row->entries, g_ptr_array_unref);
	g_free(row);
}

unsigned int row_leaf(const struct profile_entry *entry, const struct sort_order *order)
{
	const struct stack *stack = entry->stack;
	unsigned int at = 0;

	while (!order->inlined && stack->frames[at]->inlined && at + 1 < stack->depth)
		at++;
	return at;
}

static void count_self(struct row *row, const struct profile_entry *entry)
{
	row->samples += entry->samples;
	row->self += entry->period;
	for (size_t i = 0; i < ARRAY_SIZE(row->weight_sum); i++)
		row->weight_sum[i] += entry->weight_sum[i];
	if (!row->entries)
		row->entries = g_ptr_array_new();
	g_ptr_array_add(row->entries, (void *)entry);
}

GHashTable *rows_build(const struct profile_event *event, const struct sort_order *order)
{
	GHashTable *rows = g_hash_table_new_full(row_hash, row_equal, row_free, NULL);

	for (unsigned int i = 0; i < event->entries->len; i++) {
		const struct profile_entry *entry = event->entries->pdata[i];
		unsigned int leaf = row_leaf(entry, order);

		for (unsigned int at = leaf; at < entry->stack->depth; at++) {
			const struct frame *frame = entry->stack->frames[at];
			struct row *row;

			if (at > leaf && frame->inlined && !order->inlined)
				continue;
			row = row_for(rows, order, entry, frame);
			if (at == leaf)
				count_self(row, entry);
			/* Recursion counts once. */
			if (row->last_counted != entry)
				row->total += entry->period;
			row->last_counted = entry;
		}
	}
	return rows;
}

static const char *name_in(const struct row *row, unsigned int place)
{
	return GSIZE_TO_POINTER(row->values[place]);
}

int row_compare_values(const struct row *a, const struct row *b, const struct sort_order *order)
{
	int result = 0;

	for (unsigned int i = 0; i < order->nr_keys && !result; i++)
		result = order->keys[i] >= KEY_TASK ? strcmp(name_in(a, i), name_in(b, i)) :
						      compare(a->values[i], b->values[i]);
	return result;
}

/* The text lasts until the next call. */
static const char *cell(const struct sort_order *order, const struct row *row, unsigned int place)
{
	static char number[sizeof("4294967295")];
	enum sort_key key = order->keys[place];

	if (!row)
		return keys[key].heading;
	if (key >= KEY_TASK)
		return name_in(row, place);
	if (key >= KEY_CPU && row->values[place] == UNKNOWN_ID)
		return "-";
	snprintf(number, sizeof(number), "%u", (u32)row->values[place]);
	return number;
}

void columns_fit(struct columns *columns, const struct row *row)
{
	for (unsigned int i = 0; i < columns->order->nr_keys; i++) {
		size_t width = max(strlen(cell(columns->order, row, i)),
				   strlen(cell(columns->order, NULL, i)));

		columns->widths[i] = max(columns->widths[i], (int)min(width, COLUMN_WIDTH_MAX));
	}
}

void columns_print(const struct columns *columns, const struct row *row)
{
	const struct sort_order *order = columns->order;

	for (unsigned int i = 0; i < order->nr_keys; i++) {
		int left_aligned = i + 1 < order->nr_keys ? -columns->widths[i] : 0;

		printf("  %*s", order->keys[i] < KEY_TASK ? columns->widths[i] : left_aligned,
		       cell(order, row, i));
	}
	putchar('\n');
}
