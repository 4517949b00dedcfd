// SPDX-License-Identifier: MIT
/*
 * A slow leak. It encodes frames, and forgets to free those that turn out to be damaged.
 *
 * usage: camerad [MILLISECONDS]	between frames; at 2000 it loses about 1.4 MiB an hour
 */
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define POOL_SIZE (3 << 20)

/* Volatile, or the compiler would do away with memory that nobody reads. */
static char *volatile pool, *volatile frame;

static void capture_frame(void)
{
	size_t size = 4096 + random() % 8192;

	frame = malloc(size);
	memset(frame, 0x80, size);
}

static bool frame_is_damaged(void)
{
	return random() % 10 == 0;
}

int main(int argc, char **argv)
{
	int interval_ms = argc > 1 ? atoi(argv[1]) : 2000;

	pool = malloc(POOL_SIZE);
	memset(pool, 1, POOL_SIZE);
	for (;; usleep(interval_ms * 1000)) {
		capture_frame();
		if (frame_is_damaged())
			continue;
		free(frame);
	}
}
