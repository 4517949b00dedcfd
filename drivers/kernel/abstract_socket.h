/* SPDX-License-Identifier: MIT */
/*
 * Names of abstract Unix sockets. They have no permissions, so any user may have taken one. Who
 * finds its name taken binds a spare, which is the name, a tab and a number. Who looks for it tries
 * each socket of that name, and asks the kernel whose it is. Errors are negative and silent.
 */
#pragma once

#include <sys/socket.h>
#include <sys/un.h>

#include "drivers/kernel/file.h"

#define SPARE_SEPARATOR '\t'

/* A @name has no leading NUL, and at most 90 bytes. */
int abstract_bind(int fd, const char *name);
int abstract_bind_spare(int fd, const char *name);
int abstract_connect(int fd, const char *name);
/* Returns a datagram socket that does not block, and is told each sender's credentials. */
int abstract_datagram(int (*bind_name)(int fd, const char *name), const char *name);
/* Returns a socket that does not block and listens on @name, or with @may_be_spare on a spare. */
int abstract_listen(int type, const char *name, int backlog, bool may_be_spare);

/* Visits @name, and then the names in use that go on from it with @separator. */
int abstract_each(visit_fn *visit, void *context, const char *name, char separator);

/* Whether it is root or our own user. */
bool user_is_trusted(uid_t user);
/* The process at the other end of a connection, or an error: -EPERM if its user is not trusted. */
pid_t trusted_peer(int fd);
