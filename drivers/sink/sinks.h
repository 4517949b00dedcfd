/* SPDX-License-Identifier: MIT */
/* Which sink a path stands for. */
#pragma once

#include "core/pipe/sink.h"

/* Picks the driver by what the path is, and opens it. Returns 0 or a reported error. */
int sink_open(const struct sink_settings *settings, struct sink_traits *traits,
	      const struct sink **sink);
