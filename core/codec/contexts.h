/* SPDX-License-Identifier: MIT */
/* The contexts: one for each thing that is coded. Their numbers are part of the format. */
#pragma once

enum context {
	CTX_CPU = 1,
	CTX_TASK,
	CTX_KIND,
	CTX_SHAPE,
	CTX_ID,
	CTX_TIME,
	CTX_TIME_REST,
	CTX_BEAT,
	CTX_PERIOD,
	CTX_SIZE,
	CTX_NAME,
	CTX_MATCH,
	CTX_LETTER,
	CTX_BODY,
	CTX_MAP,
	CTX_PID,
	CTX_NOTE,
	CTX_TASK_TIME,
	CTX_CHAIN,
	CTX_FRAME,
	CTX_LEAF,
	CTX_IP,
	CTX_WORD,
	CTX_READ,
	CTX_BRANCH,
	CTX_USER_REGS,
	CTX_INTR_REGS,
	CTX_STACK,
	CTX_STACK_SIZE,
	CTX_STACK_WORD,
	CTX_STACK_LOCAL,
	CTX_PLAN,
	CTX_COMMON,
	CTX_TOPIC,
	CTX_OWN_PID,
	CTX_OTHER_PID,
	CTX_RUNTIME,
	CTX_GAP,
	CTX_FIELD,
	CTX_DEPTH,
	CTX_CALLEE,
	CTX_RETURNER,
	CTX_STAMP,
};

/* One of several cases of a context. */
#define CASE(context, n) ((context) + ((u32)(n) << 8))
/* The step that follows a context's own. */
#define THEN(context) ((context) + 64)
