/* SPDX-License-Identifier: MIT */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

/* Before cmocka, whose fail() is a macro. */
#include "core/lib/message.h"

#include <cmocka.h>

#include "os/stderr.h"
#include "tests/unit/support/blocks.h"

static const u8 *noise(u32 id)
{
	static u8 bytes[2 * BLOCK_MAX];
	static u32 state;

	if (!state)
		for (size_t i = 0; i < sizeof(bytes); i++)
			bytes[i] = (state = state * 69069 + 1) >> 24;
	return bytes + id * 61 % BLOCK_MAX;
}

size_t test_block(struct block *block, struct block_header header, u32 id)
{
	block->header = header;
	memcpy(mempcpy(block->payload, &id, sizeof(id)), noise(id), header.size - sizeof(id));
	return block_seal(block);
}

u32 test_block_id(const struct input_block *block)
{
	u32 id;

	assert_true(block->size >= sizeof(id));
	memcpy(&id, block->payload, sizeof(id));
	assert_int_equal(memcmp(block->payload + sizeof(id), noise(id), block->size - sizeof(id)),
			 0);
	return id;
}

void messages_catch(void)
{
	messages.fd = memfd_create("messages", 0);
}

bool messages_said(const char *text)
{
	char said[8 * MESSAGE_MAX] = "";

	assert_true(pread(messages.fd, said, sizeof(said) - 1, 0) >= 0);
	close(messages.fd);
	messages_catch();
	return strstr(said, text);
}
