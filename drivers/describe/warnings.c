// SPDX-License-Identifier: MIT
#include "drivers/describe/warnings.h"

#include "core/lib/buf.h"
#include "core/recorder/emit.h"
#include "drivers/describe/describers.h"

/* One after the other, each with its NUL. */
static char warnings[KIB];
static size_t used;

void warning_add(const char *format, ...)
{
	struct buf text = buf_init(warnings + used, sizeof(warnings) - used);
	va_list arguments;

	va_start(arguments, format);
	buf_vprintf(&text, format, arguments);
	va_end(arguments);
	if (!buf_full(&text))
		used += text.length + 1;
}

static void emit_new(struct recorder *recorder)
{
	for (size_t at = 0; at < used; at += strlen(warnings + at) + 1)
		if (described_add(&recorder->described, SUBJECT_WARNING, at))
			emit_info(recorder, WARNING_INFO "=%pL", warnings + at);
}

const struct describer warning_describer = {
	.begin_segment = emit_new,
	.flush = emit_new,
};
