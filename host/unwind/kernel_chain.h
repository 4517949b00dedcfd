/* SPDX-License-Identifier: MIT */
/* For this folder alone: the frames that a kernel or a processor has already listed. */
#pragma once

#include "host/unwind/unwind.h"

/* Adds @frame, and those that it was inlined into, at the outer end. */
void stack_push(struct stack *stack, const struct frame *frame);

/*
 * Fills the empty @stack from the call chain and the branch records. It stays empty only for a
 * sample in user space. Returns whether it has any of the task's own frames.
 */
bool chain_follow(struct stack *stack, const struct scene *scene, const struct record *record);
