// SPDX-License-Identifier: MIT
/*
 * Pages of the ring buffer, for either word size, and their entries on through the graph's lines.
 * An input that starts with a tab is the text of header_page.
 */
#include <assert.h>
#include <stdlib.h>
#include <string.h>

#include "core/ftrace/buffer_page.h"
#include "core/text/graph_printer.h"

static const struct ftrace_page_layout layouts[] = {
	{ .size = 4096, .commit_offset = 8, .data_offset = 16, .long_size = 8 },
	{ .size = 4096, .commit_offset = 8, .data_offset = 12, .long_size = 4 },
};

static const struct tracepoint_field fields[] = {
	{ .name = "common_flags", .offset = 2, .size = 1 },
	{ .name = "func", .offset = 4, .size = 4 },
	{ .name = "depth", .offset = 8, .size = 4, .is_signed = true },
	{ .name = "size", .offset = 8, .size = 4, .is_signed = true },
	{ .name = "calltime", .offset = 12, .size = 8 },
	{ .name = "rettime", .offset = 20, .size = 8 },
	{ .name = "caller", .offset = 12, .size = 64, .kind = TRACEPOINT_ARRAY, .element_size = 8 },
};
static const struct tracepoint format = { fields, ARRAY_SIZE(fields), 1 };

static void put_name(void *context, struct buf *line, u64 address)
{
	buf_printf(line, "%*llx", (int)(address % (TEXT_LINE_MAX + 100)), address);
}

static void check_line(void *context, const char *text, size_t size)
{
	assert(memchr(text, '\n', size) == text + size - 1);
}

static const struct printer_ops ops = { .kernel_function = put_name, .write = check_line };
static struct printer printer = { .ops = &ops };

static void fuzz_header(const u8 *data, size_t size)
{
	struct ftrace_page_layout layout;
	char *text = strndup((const char *)data, size);

	if (!ftrace_page_layout_parse(&layout, text)) {
		assert(layout.time_offset + sizeof(u64) <= layout.data_offset);
		assert(layout.commit_offset + layout.long_size <= layout.data_offset);
		assert(layout.data_offset <= layout.size);
	}
	free(text);
}

static void fuzz_page(const struct ftrace_page_layout *layout, const u8 *data, size_t size)
{
	struct graph graph = { .printer = &printer, .irq_info = true };
	struct event events[NR_FTRACE_KINDS];
	struct ftrace_page page;
	const u8 *previous_end = data + layout->data_offset;

	for (int kind = 0; kind < NR_FTRACE_KINDS; kind++)
		events[kind] = (struct event){ .name = ftrace_event_names[kind],
					       .flags = NOTE_EVENT_FTRACE,
					       .layout.tracepoint = &format };
	ftrace_page_open(&page, layout, data, size);
	while (ftrace_page_next(&page) > 0) {
		const u8 *at = page.payload.at;
		struct sample sample = { .time = page.time, .raw = page.payload };

		assert(at > previous_end && at + page.payload.size <= data + size);
		previous_end = at + page.payload.size;
		if (page.payload.size < sizeof(u32))
			continue;
		sample.cpu = at[1];
		sample.tid = at[3];
		assert(graph_put(&graph, &events[at[0] % NR_FTRACE_KINDS], &sample, "\x1b\n"));
	}
	assert(!ftrace_page_next(&page));
	graph_flush(&graph);
}

int LLVMFuzzerTestOneInput(const u8 *data, size_t size);

int LLVMFuzzerTestOneInput(const u8 *data, size_t size)
{
	if (size && data[0] == '\t')
		fuzz_header(data, size);
	for (size_t i = 0; i < ARRAY_SIZE(layouts); i++)
		if (size >= layouts[i].data_offset)
			fuzz_page(&layouts[i], data, size);
	return 0;
}
