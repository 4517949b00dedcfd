// SPDX-License-Identifier: MIT
#include <unistd.h>

#include "core/lib/message.h"
#include "core/text/printer.h"

#define FRAME_INDENT 28

struct buf *line_begin(struct printer *printer)
{
	if (sizeof(printer->gathered) - printer->length < TEXT_LINE_MAX)
		printer_flush(printer);
	printer->line = buf_init(printer->gathered + printer->length, TEXT_LINE_MAX);
	return &printer->line;
}

struct buf *frame_begin(struct printer *printer)
{
	buf_pad(line_begin(printer), FRAME_INDENT);
	return &printer->line;
}

void line_end(struct printer *printer)
{
	struct buf *line = &printer->line;

	line->text[line->length] = '\n';
	if (printer->ops->write)
		printer->ops->write(printer->context, line->text, line->length + 1);
	else
		printer->length += line->length + 1;
}

void text_unnamed_frame(struct buf *line, const char *file, u64 offset)
{
	if (file)
		buf_printf(line, "%s+", file);
	buf_printf(line, "0x%llx", offset);
}

int printer_flush(struct printer *printer)
{
	if (printer->length && !printer->error) {
		printer->error = write_all(STDOUT_FILENO, printer->gathered, printer->length);
		if (printer->error && printer->error != -EPIPE)
			fail(-printer->error, "cannot write to standard output: %m");
	}
	printer->length = 0;
	return printer->error == -EPIPE ? 0 : printer->error;
}
