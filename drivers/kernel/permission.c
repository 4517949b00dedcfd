// SPDX-License-Identifier: MIT
#include "drivers/kernel/permission.h"

#include <unistd.h>

const char *permission_cure(const char *for_user)
{
	return geteuid() ? for_user :
			   "root is confined here: allow it in the container, seccomp or lockdown";
}
