/* SPDX-License-Identifier: MIT */
/* What to tell someone whom the kernel has refused. */
#pragma once

#include "core/lib/types.h"

static inline bool permission_denied(int error)
{
	return error == -EACCES || error == -EPERM;
}

/* @for_user, which may say "run as root", unless this is root. Either is one line. */
const char *permission_cure(const char *for_user);
