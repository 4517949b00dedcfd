/* SPDX-License-Identifier: MIT */
/* A recording's formats, as text and as libtraceevent knows them. */
#pragma once

#include <event-parse.h>

#include "host/session/session.h"

/* The text of @event's format; at is NULL if it has none. */
struct bytes event_format(const struct session *session, const struct event *event);
/* The system that it belongs to, such as "sched". It is interned. */
const char *event_system(const struct event *event);
/* The bytes in a long of the device's kernel, and in one of its pages. */
unsigned int kernel_long_size(const struct session *session);
unsigned int kernel_page_size(const struct session *session);
/* The former, from the text of header_page. */
unsigned int long_size_of_page(struct bytes header_page);

/* A handle that knows every format and names kernel functions. Give it to tep_free(). */
struct tep_handle *session_tep(struct session *session);
