// SPDX-License-Identifier: MIT
#include "drivers/top/screen.h"

#include <stdlib.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "core/lib/message.h"

#define HOME	   "\033[H"
#define CLEAR_LINE "\033[K"
#define CLEAR_REST "\033[J"

static void put(struct screen *screen, const char *text)
{
	screen->error = screen->error ?: write_all(STDOUT_FILENO, text, strlen(text));
}

void screen_begin(struct screen *screen)
{
	const char *type = getenv("TERM");
	struct winsize size = { 0 };
	bool is_terminal = !ioctl(STDOUT_FILENO, TIOCGWINSZ, &size);

	screen->rows = screen->columns = UINT32_MAX;
	/* The cursor takes the last row, and some terminals wrap as soon as a row is full. */
	if (is_terminal) {
		screen->rows = (size.ws_row ?: 24) - 1;
		screen->columns = (size.ws_col ?: 80) - 1;
	}
	screen->redraws = !screen->plain && size.ws_row && type && *type &&
			  strcmp(type, "dumb") != 0;
	put(screen, screen->redraws ? HOME : screen->nr_frames ? "\n" : "");
	screen->nr_frames++;
}

void screen_line(struct screen *screen, const char *format, ...)
{
	BUF(line, SCREEN_LINE_MAX + sizeof(CLEAR_LINE "\n"));
	va_list arguments;
	size_t length;

	if (screen->redraws && !screen->rows)
		return;
	screen->rows -= screen->rows > 0;
	va_start(arguments, format);
	buf_vprintf(&line, format, arguments);
	va_end(arguments);
	length = min(line.length, min(screen->columns, SCREEN_LINE_MAX));
	/* No character is wider than it has bytes, and none is cut in two. */
	while (length && (line.text[length] & 0xc0) == 0x80)
		length--;
	buf_cut(&line, length);
	buf_puts(&line, screen->redraws ? CLEAR_LINE "\n" : "\n");
	put(screen, line.text);
}

int screen_end(struct screen *screen)
{
	if (screen->redraws)
		put(screen, CLEAR_REST);
	if (!screen->error || screen->error == -EPIPE)
		return screen->error;
	return fail(-screen->error, "cannot write to standard output: %m");
}

struct cell as_share(u64 part, u64 whole)
{
	u64 tenths = whole ? (part * 1000 + whole / 2) / whole : 0;
	struct cell cell;
	struct buf text = buf_init(cell.text, sizeof(cell.text));

	buf_printf(&text, "%llu.%llu", tenths / 10, tenths % 10);
	return cell;
}
