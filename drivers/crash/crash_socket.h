/* SPDX-License-Identifier: MIT */
/*
 * The way from the core-dump handler to each recorder that catches crashes: a connection to an
 * abstract Unix socket, with one report on it. Anyone can take such a name, so a recorder may have
 * a spare, and both ends ask whose the other is. Only a failed send is reported.
 */
#pragma once

#include "core/crash/crash.h"

#define CRASH_RECORDERS_MAX 8
/* Reports that can wait for a recorder. */
#define CRASH_BACKLOG 128

/* Returns a socket that does not block, or -EADDRINUSE if there are too many recorders. */
int crash_socket_listen(void);
/* Returns the next connection that waits, or an error. */
int crash_socket_accept(int listener);
/* Returns 0, -EAGAIN if the report is yet to come, -EBADMSG if it is none, or why it is lost. */
int crash_socket_receive(int connection, struct crash_report *report);

/*
 * Gives @report to every recorder but one that is itself what crashed. With NULL it only looks for
 * them. Returns whether there is any.
 */
bool crash_socket_send(const struct crash_report *report);
