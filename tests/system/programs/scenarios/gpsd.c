// SPDX-License-Identifier: MIT
/*
 * An interrupt storm. After a self-test it leaves its UART in loopback, with the terminal's echo
 * on, so what it sent goes round for good. The program itself takes no CPU time.
 *
 * usage: gpsd TERMINAL
 */
#include <err.h>
#include <fcntl.h>
#include <sys/ioctl.h>
#include <termios.h>
#include <unistd.h>

int main(int argc, char **argv)
{
	int uart = open(argv[argc - 1], O_RDWR | O_NOCTTY), loopback = TIOCM_LOOP;
	struct termios modes;

	if (uart < 0 || tcgetattr(uart, &modes))
		err(1, "%s", argv[argc - 1]);
	cfsetspeed(&modes, B57600);
	if (tcsetattr(uart, TCSANOW, &modes) || ioctl(uart, TIOCMBIS, &loopback) ||
	    write(uart, "$", 1) != 1)
		err(1, "self-test");
	return pause();
}
