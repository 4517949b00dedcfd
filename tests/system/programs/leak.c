// SPDX-License-Identifier: MIT
/* leak memory|descriptors: takes a little more for each byte of its input, and echoes the byte. */
#include <fcntl.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#define STEP (256 * 1024)

int main(int argc, char **argv)
{
	char byte;

	while (argc == 2 && read(0, &byte, 1) == 1) {
		if (!strcmp(argv[1], "descriptors") ?
			    open("/dev/null", O_RDONLY) < 0 :
			    mmap(NULL, STEP, PROT_READ | PROT_WRITE,
				 MAP_PRIVATE | MAP_ANONYMOUS | MAP_POPULATE, -1, 0) == MAP_FAILED)
			return 1;
		if (write(1, &byte, 1) != 1)
			return 1;
	}
	return argc != 2;
}
