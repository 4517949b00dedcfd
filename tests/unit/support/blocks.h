/* SPDX-License-Identifier: MIT */
/* Made-up blocks whose payloads say which they are, and messages caught for inspection. */
#pragma once

#include "host/input/input.h"

#define TEST_PAYLOAD_MIN sizeof(u32)

/* Seals a block with this header. Its payload starts with @id, and follows from it. */
size_t test_block(struct block *block, struct block_header header, u32 id);
/* Fails the test unless it is the whole payload of a test_block(). */
u32 test_block_id(const struct input_block *block);

/* Keeps messages off standard error from now on. */
void messages_catch(void);
/* Whether a message since the last call held @text. */
bool messages_said(const char *text);
