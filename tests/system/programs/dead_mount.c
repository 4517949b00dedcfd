/*
 * Mounts a FUSE file system whose server never answers, so that whatever asks it hangs until this
 * program is killed.
 *
 * usage: dead_mount FOLDER...
 */
#include <err.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/mount.h>
#include <unistd.h>

int main(int argc, char **argv)
{
	for (int i = 1; i < argc; i++) {
		int fd = open("/dev/fuse", O_RDWR);
		char options[64];

		snprintf(options, sizeof(options), "fd=%d,rootmode=40000,user_id=0,group_id=0", fd);
		if (fd < 0 || mount("dead", argv[i], "fuse", 0, options))
			err(1, "%s", argv[i]);
	}
	for (;;)
		pause();
}
