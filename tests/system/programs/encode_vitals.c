/*
 * Makes NOTE_VITALS records of the readings on standard input. Each is its time, its number of
 * rows and the number of processes left out, as 64-bit words, and then its struct vitals_rows.
 */
#include <stdio.h>

#include "core/vitals/vitals_codec.h"

static struct vitals reading;
static struct vitals_codec codec;

static void emit(void *time, u64 a, u64 b, const void *data, size_t size)
{
	size_t padding = -size % sizeof(u64);
	struct perf_event_header header = { NOTE_VITALS, padding,
					    4 * sizeof(u64) + size + padding };

	fwrite(&header, sizeof(header), 1, stdout);
	fwrite((u64[]){ a, b }, sizeof(u64), 2, stdout);
	fwrite(data, 1, size, stdout);
	fwrite(&(u64){ 0 }, 1, padding, stdout);
	fwrite(time, sizeof(u64), 1, stdout);
}

int main(void)
{
	struct vitals_row row;
	u64 head[3];

	while (fread(head, sizeof(head), 1, stdin)) {
		vitals_clear(&reading);
		reading.left_out[VITALS_PROCESS] = head[2];
		while (head[1]-- && fread(&row, sizeof(row), 1, stdin))
			vitals_put(&reading, &row, NULL, NULL);
		vitals_encode(&codec, &reading, emit, head);
	}
	return 0;
}
