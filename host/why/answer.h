/* SPDX-License-Identifier: MIT */
/* The answer of 'why', and the ways in which it is put. */
#pragma once

#include "host/why/account.h"
#include "host/why/subject.h"

struct answer {
	struct why_subject subject;
	struct account *account;
	u32 recording;
	u64 date; /* of the period's start, or 0 */
};

/* The largest cause, and the largest of each account that follows from it, in one sentence. */
void answer_sentence(const struct answer *answer, GString *text);
/* Whether that chain has a lock whose holder a less urgent task than its waiter kept from a CPU. */
bool answer_is_inversion(const struct answer *answer);
/* "woken by logger", "hog had the CPU for 3 ms" and the like; nothing if nobody else had a part. */
void cause_other_text(const struct cause *cause, GString *text);

void answer_print_text(const struct answer *answer);
void answer_print_json(const struct answer *answer);
