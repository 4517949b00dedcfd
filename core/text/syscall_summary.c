// SPDX-License-Identifier: MIT
/* The table of 'trace -s'. */
#include "core/text/syscall_table.h"

#define TIME_WIDTH 12

static void print_row(struct printer *printer, const char *name, const struct call *call)
{
	const u64 times[] = { call->total_time, call->min_time,
			      call->total_time / max(call->timed, 1), call->max_time };
	struct buf *line = line_begin(printer);

	buf_printf(line, "%-24s%10llu%10llu", name, call->count, call->errors);
	for (unsigned int i = 0; call->timed && i < ARRAY_SIZE(times); i++)
		text_milliseconds(line, TIME_WIDTH, times[i]);
	line_end(printer);
}

static struct call *longest(struct calls *calls)
{
	struct call *best = NULL;

	for_each_call(call, calls)
		if (call->count && (!best || call->total_time > best->total_time))
			best = call;
	return best;
}

void calls_print_summary(struct calls *calls, struct printer *printer)
{
	struct call sum = { 0 }, *call;

	buf_puts(line_begin(printer), "syscall                      calls    errors"
				      "    total ms      min ms      avg ms      max ms");
	line_end(printer);
	while ((call = longest(calls))) {
		print_row(printer, call->name ? call->name : "(unknown)", call);
		sum.count += call->count;
		sum.errors += call->errors;
		call->count = 0;
	}
	print_row(printer, "total", &sum);
}
