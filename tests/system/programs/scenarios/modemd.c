// SPDX-License-Identifier: MIT
/*
 * A spinning thread. On SIGHUP it registers its channel a second time, which closes the list into
 * a circle. Its thread "modem-rx" then never comes back from find_channel().
 */
#include <pthread.h>
#include <signal.h>
#include <unistd.h>

struct channel {
	struct channel *volatile next;
	int number;
};

static struct channel *volatile channels;

static void add_channel(struct channel *channel)
{
	channel->next = channels;
	channels = channel;
}

__attribute__((noinline)) struct channel *find_channel(int number)
{
	struct channel *channel = channels;

	while (channel && channel->number != number)
		channel = channel->next;
	return channel;
}

static void *receive(void *unused)
{
	pthread_setname_np(pthread_self(), "modem-rx");
	for (int number = 0;; number = (number + 1) % 4)
		sleep(find_channel(number) ? 1 : 2);
	return unused;
}

int main(void)
{
	static struct channel control;
	pthread_t receiver;
	sigset_t hangup;
	int taken;

	sigemptyset(&hangup);
	sigaddset(&hangup, SIGHUP);
	sigprocmask(SIG_BLOCK, &hangup, NULL);
	pthread_create(&receiver, NULL, receive, NULL);
	do
		add_channel(&control);
	while (!sigwait(&hangup, &taken));
	return 1;
}
