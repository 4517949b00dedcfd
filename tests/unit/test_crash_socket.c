// SPDX-License-Identifier: MIT
/* A race in the kernel that no test can time, behind a fake read(). */
#include <setjmp.h>
#include <stdarg.h>
#include <stdint.h>
#include <sys/socket.h>
#include <unistd.h>
#include <cmocka.h>

#include "drivers/crash/crash_socket.h"

static int false_ends;

ssize_t __wrap_read(int fd, void *bytes, size_t size);

ssize_t __wrap_read(int fd, void *bytes, size_t size)
{
	return false_ends-- > 0 ? 0 : recv(fd, bytes, size, 0);
}

static void a_report_is_found_behind_a_false_end_of_file(void **state)
{
	static struct crash_report sent, received;
	int ends[2];

	sent.note_size = offsetof(struct crash_report, words) - offsetof(struct crash_report, kind);
	sent.head.pid = 42;
	assert_int_equal(socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_NONBLOCK, 0, ends), 0);
	assert_true(send(ends[1], &sent, crash_report_size(&sent), 0) > 0);
	close(ends[1]);

	false_ends = 1;
	assert_int_equal(crash_socket_receive(ends[0], &received), 0);
	assert_int_equal(received.head.pid, 42);
	assert_int_equal(crash_socket_receive(ends[0], &received), -EBADMSG);
	close(ends[0]);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_report_is_found_behind_a_false_end_of_file),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
