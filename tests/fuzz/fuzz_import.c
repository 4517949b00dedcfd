// SPDX-License-Identifier: MIT
/* The reader of perf.data. What it accepts must make a recording that can be exported again. */
#include <assert.h>
#include <glib.h>
#include <stdlib.h>

#include "core/lib/message.h"
#include "host/perfdata/import.h"
#include "os/stderr.h"

static void restore(const void *bytes, size_t size)
{
	FILE *out = fopen("/dev/null", "we");
	struct session *session;
	struct input *input;

	assert(out && !input_from_bytes("imported", bytes, size, &input));
	assert(input->nr_recordings == 1 && !input->recordings->damaged_bytes);
	assert(!session_from_input(&session, input, 0, NULL) && !perfdata_restore(session, out));
	session_close(session);
	input_close(input);
	fclose(out);
}

int LLVMFuzzerTestOneInput(const u8 *data, size_t size)
{
	struct import_totals totals;
	char *imported = NULL;
	size_t imported_size;
	FILE *in, *out;
	int error;

	if (!size)
		return 0;
	messages.fd = -1;
	in = fmemopen((void *)data, size, "r");
	out = open_memstream(&imported, &imported_size);
	error = perfdata_import(in, "fuzz", out, &totals);
	fclose(in);
	fclose(out);
	if (!error)
		restore(imported, imported_size);
	free(imported);
	return 0;
}
