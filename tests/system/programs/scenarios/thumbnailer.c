// SPDX-License-Identifier: MIT
/* An OOM kill. For each "WIDTH HEIGHT" of its input it decodes a picture, however large. */
#include <stdio.h>
#include <stdlib.h>

static char *volatile row;

static void decode(size_t width, size_t height)
{
	char **rows = calloc(height, sizeof(*rows));

	for (size_t y = 0; y < height; y++) {
		rows[y] = row = malloc(width * 4);
		for (size_t x = 0; x < width; x += 256)
			row[x * 4] = 1;
	}
	for (size_t y = 0; y < height; y++)
		free(rows[y]);
	free(rows);
}

int main(void)
{
	size_t width, height;

	while (scanf("%zu %zu", &width, &height) == 2)
		decode(width, height);
	return 0;
}
