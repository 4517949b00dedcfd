// SPDX-License-Identifier: MIT
/* No fault: a cache of map tiles, which fills as they are asked for and so levels off at 16 MiB. */
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define TILES	  1024
#define TILE_SIZE 16384

static char *volatile cache[TILES];

int main(void)
{
	for (;; sleep(1)) {
		int tile = random() % TILES;

		if (!cache[tile]) {
			cache[tile] = malloc(TILE_SIZE);
			memset(cache[tile], 1, TILE_SIZE);
		}
	}
}
