/* SPDX-License-Identifier: MIT */
/* How a recorder comes by the rings of applications: newer ones send theirs, and /proc has the
 * rest. */
#pragma once

#include "core/lib/types.h"

/* Gets a descriptor of process @pid that may be a ring. The caller closes it. */
typedef void app_found_fn(u32 pid, int fd, bool is_new);

/* Binds the first free socket, and says which in @recorder. Returns it, or a reported error. */
int app_socket_open(unsigned int *recorder);
/* Takes one datagram, which may only have been meant to wake the loop. False if there is none. */
bool app_socket_receive(int socket_fd, app_found_fn *found);
/* Looks through the descriptors of every process that lets it. */
void app_search(app_found_fn *found);
