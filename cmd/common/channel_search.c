// SPDX-License-Identifier: MIT
#include "cmd/common/channel_search.h"

#include <poll.h>
#include <unistd.h>

#include "drivers/kernel/abstract_socket.h"
#include "os/clock.h"

/* It doubles with each round, so a socket that never answers holds up the others only briefly. */
#define FIRST_WAIT_MS 100

struct round {
	struct channel_search *search;
	struct sockaddr_un own;
	u64 deadline;
	int wait_ms;
	bool met_silence;
};

static int ms_left(const struct round *round)
{
	u64 now = clock_read(CLOCK_MONOTONIC);

	return now < round->deadline ? (int)((round->deadline - now) / NSEC_PER_MSEC) : 0;
}

/* Any other error is our own, and does not show that no recorder is there. */
static bool is_refusal(int error)
{
	return error == -ECONNREFUSED || error == -EPERM || error == -EPIPE || error == -ECONNRESET;
}

static bool get_status(struct round *round, int fd, struct packet *answer)
{
	int left = ms_left(round), error = channel_send(fd, NULL, ASK_STATUS, "");

	if (is_refusal(error))
		return false;
	poll(&(struct pollfd){ fd, POLLIN, 0 }, 1, min(round->wait_ms, left));
	if (channel_receive(fd, answer) &&
	    (answer->kind == ANSWER_DONE || answer->kind == ANSWER_REFUSED))
		return true;
	round->met_silence = true;
	return false;
}

static bool is_trusted(struct channel_search *search, u32 user)
{
	if (search->user == NO_USER ? user_is_trusted(user) : user == search->user)
		return true;
	search->stranger = user;
	return false;
}

/* Returns 1 to end the search. The watch is connected first, so the answer vouches for both. */
static int try_socket(void *context, const char *path)
{
	struct round *round = context;
	struct channel_search *search = round->search;
	struct packet answer;
	int watch_fd, fd;

	if (!strcmp(path, round->own.sun_path + 1))
		return 0;
	watch_fd = channel_connect(path);
	if (watch_fd < 0)
		return is_refusal(watch_fd) ? 0 : watch_fd;
	fd = channel_connect(path);
	if (fd < 0 || !get_status(round, fd, &answer) || !is_trusted(search, answer.sender.uid)) {
		close(watch_fd);
		if (fd >= 0)
			close(fd);
		return is_refusal(fd) ? 0 : min(fd, 0);
	}
	if (search->fd >= 0) {
		close(search->fd);
		close(search->watch_fd);
	}
	search->fd = fd;
	search->watch_fd = watch_fd;
	search->owner = answer.sender.uid;
	return answer.kind == ANSWER_DONE;
}

int channel_search(struct channel_search *search)
{
	struct round round = { search, .wait_ms = FIRST_WAIT_MS };
	socklen_t size = sizeof(round.own);
	BUF(path, CHANNEL_PATH_SIZE);
	int result;

	search->fd = -1;
	search->stranger = NO_USER;
	round.deadline = clock_read(CLOCK_MONOTONIC) + CHANNEL_PATIENCE_MS * NSEC_PER_MSEC;
	if (search->own_fd >= 0)
		getsockname(search->own_fd, (struct sockaddr *)&round.own, &size);
	channel_path(&path, search->name);
	do {
		round.met_silence = false;
		result = abstract_each(try_socket, &round, path.text,
				       search->separator ?: SPARE_SEPARATOR);
		round.wait_ms = min(2 * round.wait_ms, CHANNEL_PATIENCE_MS);
	} while (!result && round.met_silence && ms_left(&round));
	if (search->fd >= 0)
		return 0;
	return result ?: round.met_silence ? -ETIMEDOUT : -ECONNREFUSED;
}

/*
 * A recorder passes over an empty datagram. This takes a socket of its own, since the kernel drops
 * what a socket has received once it finds the peer dead.
 */
bool channel_is_gone(const struct channel_search *search)
{
	return send(search->watch_fd, "", 0, MSG_NOSIGNAL) < 0 && errno != EAGAIN;
}
