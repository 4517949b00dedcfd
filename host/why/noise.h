/* SPDX-License-Identifier: MIT */
/* The worst latency that timerlat or osnoise measured, split by the kernel's own noise events. */
#pragma once

#include "host/why/answer.h"

/*
 * Sets the subject and the account, which has a cause, if such a latency passes the filters.
 * Returns 0 or a reported error.
 */
int noise_explain(struct answer *answer, struct session *session);
