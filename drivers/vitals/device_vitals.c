// SPDX-License-Identifier: MIT
/* The tables of /proc with a line for each slab cache, interrupt, disk or interface. */
#include "drivers/vitals/vitals_parts.h"

#define SECTOR_SIZE 512

struct lines {
	struct reading *reading;
	u32 nr_cpus;		     /* the columns of /proc/interrupts */
	char disk[VITALS_NAME_SIZE]; /* the last whole disk */
};

/* A row that is in the reading before keeps its place against one that is only a little ahead. */
static u64 with_tenure(const struct reading *reading, const struct vitals_row *row, u64 rank)
{
	return vitals_find(&reading->reader->last, row) ? rank + rank / 8 + 1 : rank;
}

static u64 rank_by_size(void *reading, const struct vitals_row *row)
{
	return with_tenure(reading, row, row->values[SLAB_SIZE]);
}

static u64 rank_by_activity(void *context, const struct vitals_row *row)
{
	struct reading *reading = context;

	return with_tenure(reading, row, totals_rank(&reading->reader->totals, row));
}

static void put_counters(struct reading *reading, struct vitals_row *row, const u64 *values)
{
	for (u32 i = 0; i < vitals_schemas[row->table].nr_columns; i++)
		vitals_set(row, i, (s64)values[i]);
	vitals_put(reading->out, row, rank_by_activity, reading);
}

/* name active objects size per_slab pages_per_slab : tunables N N N : slabdata active slabs N */
static int take_slab(void *context, const char *line)
{
	struct reading *reading = ((struct lines *)context)->reading;
	size_t length = scan_word(&line);
	struct vitals_row row;
	u64 sizes[5], slabs[2];

	vitals_row_init(&row, VITALS_SLAB, 0, line - length, length);
	if (scan_numbers(&line, sizes, 5) < 5)
		return 0;
	line = strrchr(line, ':');
	if (!line || !scan_literal(&line, ": slabdata") || scan_numbers(&line, slabs, 2) < 2)
		return 0;
	vitals_set(&row, SLAB_SIZE, (s64)(slabs[1] * sizes[4] * reading->page_size));
	vitals_put(reading->out, &row, rank_by_size, reading);
	return 0;
}

/* The handlers' names come last, after two blanks or more. */
static const char *irq_name(const char *text)
{
	const char *name;

	scan_blanks(&text);
	for (name = text; *text; text++)
		if (text[0] == ' ' && text[1] == ' ' && text[2] && text[2] != ' ')
			name = text + 2;
	return name;
}

/* " 24:  10  12  GICv2  27 Level  arch_timer", or "LOC:  10  12  Local timer interrupts" */
static int take_irq(void *context, const char *line)
{
	struct lines *lines = context;
	struct vitals_row row;
	u64 number = 0, count = 0, value;
	const char *name;

	if (!lines->nr_cpus) {
		while (scan_word(&line))
			lines->nr_cpus++;
		return 0;
	}
	scan_number(&line, 10, &number);
	line = strchr(line, ':');
	if (!line)
		return 0;
	line++;
	for (u32 cpu = 0; cpu < lines->nr_cpus && scan_number(&line, 10, &value); cpu++)
		count += value;
	name = irq_name(line);
	if (!count || !*name)
		return 0;
	vitals_row_init(&row, VITALS_IRQ, number, name, strlen(name));
	count = totals_update_sum(&lines->reading->reader->totals, &row, count, lines->nr_cpus);
	put_counters(lines->reading, &row, &count);
	return 0;
}

/* The kernel names it sda1 or mmcblk0p1, and lists it after its disk. */
static bool is_partition(const char *disk, const char *name)
{
	u64 number;

	if (!*disk || !scan_literal(&name, disk))
		return false;
	if (name[-1] >= '0' && name[-1] <= '9' && !scan_literal(&name, "p"))
		return false;
	return scan_number(&name, 10, &number) && !*name;
}

/* major minor name reads merged sectors ms writes merged sectors ms in_flight busy_ms ... */
static int take_disk(void *context, const char *line)
{
	struct lines *lines = context;
	struct vitals_row row;
	size_t length;
	u64 n[10];

	scan_numbers(&line, n, 2);
	length = scan_word(&line);
	vitals_row_init(&row, VITALS_DISK, 0, line - length, length);
	if (scan_numbers(&line, n, 10) < 10 || is_partition(lines->disk, row.name))
		return 0;
	memcpy(lines->disk, row.name, sizeof(lines->disk));
	if (!n[0] && !n[4])
		return 0;
	u64 counters[] = { n[0] + n[4], n[0], n[2], n[4], n[6], n[9] }, *values = counters + 1;

	totals_update(&lines->reading->reader->totals, &row, counters, ARRAY_SIZE(counters));
	values[DISK_READ] *= SECTOR_SIZE;
	values[DISK_WRITTEN] *= SECTOR_SIZE;
	put_counters(lines->reading, &row, values);
	return 0;
}

/* name: bytes packets errors drops and 4 more as received, then the same as sent */
static int take_interface(void *context, const char *line)
{
	struct reading *reading = ((struct lines *)context)->reading;
	const char *colon = strrchr(line, ':');
	struct vitals_row row;
	u64 n[12];

	if (!colon)
		return 0;
	scan_blanks(&line);
	vitals_row_init(&row, VITALS_NET, 0, line, colon++ - line);
	if (scan_numbers(&colon, n, 12) < 12)
		return 0;
	u64 counters[] = { n[1] + n[9], n[0], n[8], n[2], n[10], n[3], n[11] };

	if (!(n[1] | n[9] | n[2] | n[10] | n[3] | n[11]))
		return 0;
	totals_update(&reading->reader->totals, &row, counters, ARRAY_SIZE(counters));
	put_counters(reading, &row,
		     (u64[]){ counters[1], counters[2], counters[3] + counters[4],
			      counters[5] + counters[6] });
	return 0;
}

void read_device_vitals(struct reading *reading)
{
	struct lines lines = { reading };

	file_each_line(take_slab, &lines, "%s/proc/slabinfo", reading->root);
	file_each_line(take_irq, &lines, "%s/proc/interrupts", reading->root);
	file_each_line(take_disk, &lines, "%s/proc/diskstats", reading->root);
	file_each_line(take_interface, &lines, "%s/proc/net/dev", reading->root);
}
