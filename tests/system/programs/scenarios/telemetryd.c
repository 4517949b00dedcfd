// SPDX-License-Identifier: MIT
/*
 * A descriptor leak. It reports to a server on port 80 now and then. While that is down, it tries
 * more often, and forgets to close the socket of each attempt.
 */
#include <netinet/in.h>
#include <stdbool.h>
#include <unistd.h>

static bool report(void)
{
	struct sockaddr_in server = {
		.sin_family = AF_INET,
		.sin_port = htons(80),
		.sin_addr.s_addr = htonl(INADDR_LOOPBACK),
	};
	int fd = socket(AF_INET, SOCK_STREAM, 0);

	if (fd < 0 || connect(fd, (struct sockaddr *)&server, sizeof(server)))
		return false;
	close(fd);
	return true;
}

int main(void)
{
	for (;;)
		sleep(report() ? 300 : 3);
}
