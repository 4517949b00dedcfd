// SPDX-License-Identifier: MIT
#include "drivers/top/process_table.h"

/* A process's place in the table. They go by the first member, then the second, then by pid. */
struct rank {
	s64 first, second;
	const struct vitals_row *row;
};

static struct cell cell_of(const struct vitals_row *row, u32 column)
{
	struct cell cell;
	struct buf text = buf_init(cell.text, sizeof(cell.text));

	if (vitals_has(row, column))
		vitals_format(&text, vitals_schemas[row->table].columns[column].unit,
			      row->values[column]);
	else
		buf_putc(&text, '-');
	return cell;
}

static void print_cpus(struct screen *screen, const struct vitals *before, const struct vitals *now)
{
	u64 spent[CPU_IDLE + 1] = { 0 }, whole = 0;
	BUF(line, SCREEN_LINE_MAX);

	for_each_row(row, now, VITALS_CPU) {
		const struct vitals_row *old = vitals_find(before, row);

		for (u32 i = 0; old && i <= CPU_IDLE; i++) {
			spent[i] += row->values[i] - old->values[i];
			whole += row->values[i] - old->values[i];
		}
	}
	for (u32 i = 0; i <= CPU_IDLE; i++)
		if (i != CPU_STEAL || spent[i])
			buf_printf(&line, ", %s %s", as_share(spent[i], whole).text,
				   vitals_schemas[VITALS_CPU].columns[i].name);
	screen_line(screen, "CPU%%:%s", line.text + 1);
}

void print_system(struct screen *screen, const struct vitals *before, const struct vitals *now)
{
	const struct vitals_row *system = vitals_first(now, VITALS_SYSTEM);
	const struct vitals_row *memory =
		vitals_find(now, &(struct vitals_row){ .table = VITALS_MEMORY });

	screen_line(screen, "up %s, load %s on %u CPU%s; %s threads, %s running, %s blocked",
		    cell_of(system, SYSTEM_UPTIME).text, cell_of(system, SYSTEM_LOAD).text,
		    vitals_count(now, VITALS_CPU), vitals_count(now, VITALS_CPU) == 1 ? "" : "s",
		    cell_of(system, SYSTEM_THREADS).text, cell_of(system, SYSTEM_RUNNING).text,
		    cell_of(system, SYSTEM_BLOCKED).text);
	print_cpus(screen, before, now);
	screen_line(screen, "memory: %s of %s available, %s anon, %s cache, %s swap",
		    cell_of(memory, MEMORY_AVAILABLE).text, cell_of(memory, MEMORY_TOTAL).text,
		    cell_of(memory, MEMORY_ANON).text, cell_of(memory, MEMORY_CACHE).text,
		    cell_of(memory, MEMORY_SWAP).text);
}

/* Of an old process that the reading before had no room for, it is not known. */
static s64 recent_time(const struct vitals *before, const struct vitals_row *row)
{
	const struct vitals_row *old = vitals_find(before, row);

	if (!old && (s64)row->start < vitals_value(before, VITALS_SYSTEM, SYSTEM_UPTIME))
		return 0;
	return max(row->values[PROCESS_CPU] - (old ? old->values[PROCESS_CPU] : 0), 0);
}

static bool comes_before(const struct rank *a, const struct rank *b)
{
	if (a->first != b->first)
		return a->first > b->first;
	return a->second != b->second ? a->second > b->second : a->row < b->row;
}

/* The one that follows @last. Its row is NULL if there is none. */
static struct rank next_process(const struct vitals *before, const struct vitals *now,
				bool by_memory, const struct rank *last)
{
	struct rank best = { 0 };

	for_each_row(row, now, VITALS_PROCESS) {
		s64 time = recent_time(before, row), size = row->values[PROCESS_RSS];
		struct rank rank = { by_memory ? size : time, by_memory ? time : size, row };

		if (!vitals_has(row, PROCESS_END) && (!last->row || comes_before(last, &rank)) &&
		    (!best.row || comes_before(&rank, &best)))
			best = rank;
	}
	return best;
}

void print_processes(struct screen *screen, const struct vitals *before, const struct vitals *now,
		     bool by_memory, u32 nr)
{
	s64 elapsed = vitals_value(now, VITALS_SYSTEM, SYSTEM_UPTIME) -
		      vitals_value(before, VITALS_SYSTEM, SYSTEM_UPTIME);
	struct rank rank = { 0 };

	screen_line(screen, "%s", "");
	screen_line(screen, "    PID S   CPU%%  MEM%%     RSS    ANON THREADS    TIME  COMMAND");
	while (nr-- && (rank = next_process(before, now, by_memory, &rank)).row) {
		const struct vitals_row *row = rank.row;

		screen_line(screen, "%7u %s %6s %5s %7s %7s %7s %7s  %s", row->id,
			    cell_of(row, PROCESS_STATE).text,
			    as_share(recent_time(before, row), elapsed).text,
			    as_share(row->values[PROCESS_RSS],
				     vitals_value(now, VITALS_MEMORY, MEMORY_TOTAL))
				    .text,
			    cell_of(row, PROCESS_RSS).text, cell_of(row, PROCESS_ANON).text,
			    cell_of(row, PROCESS_THREADS).text, cell_of(row, PROCESS_CPU).text,
			    row->name);
	}
}
