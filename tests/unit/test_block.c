/* SPDX-License-Identifier: MIT */
/* Blocks, their checksum and their armor. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

#include <cmocka.h>

#include <glib.h>

#include "arch/arch.h"
#include "core/block/armor.h"
#include "core/block/crc32c.h"
#include "tests/unit/support/blocks.h"

static void crc_has_the_published_values(void **state)
{
	u8 bytes[32] = {};

	assert_int_equal(crc32c("123456789", 9), 0xe3069283);
	assert_int_equal(~crc32c_portable(~0u, "123456789", 9), 0xe3069283);
	assert_int_equal(crc32c(bytes, sizeof(bytes)), 0x8a9136aa);
	assert_int_equal(crc32c(bytes, 0), 0);
}

static void crc_instruction_agrees_at_every_size_and_alignment(void **state)
{
	struct block block;
	u32 crc = 0;

	if (!arch_crc32c(&crc, "", 0)) {
		print_message("this processor has no CRC-32C instruction\n");
		skip();
	}
	test_block(&block, (struct block_header){ .size = BLOCK_PAYLOAD_MAX }, 1);
	for (size_t start = 0; start < 16; start++) {
		for (size_t size = 0; size < BLOCK_PAYLOAD_MAX - start; size += 1 + size / 64) {
			u32 expected = crc32c_portable(crc, block.payload + start, size);

			arch_crc32c(&crc, block.payload + start, size);
			assert_int_equal(crc, expected);
		}
	}
}

static void every_flipped_bit_and_every_cut_is_noticed(void **state)
{
	struct block block = {};
	struct block_header header;
	size_t size = test_block(&block, (struct block_header){ .size = 100, .sequence = 7 }, 1);

	assert_int_equal(block_check(&block, size, &header), size);
	assert_int_equal(header.sequence, 7);
	for (size_t cut = 0; cut < size; cut++)
		assert_int_equal(block_check(&block, cut, &header), -EAGAIN);
	for (size_t bit = 0; bit < 8 * size; bit++) {
		((u8 *)&block)[bit / 8] ^= 1 << bit % 8;
		assert_int_equal(block_check(&block, sizeof(block), &header),
				 bit < 32 ? -ENOMSG : -EBADMSG);
		((u8 *)&block)[bit / 8] ^= 1 << bit % 8;
	}
}

static void order_survives_the_wrap_of_the_sequence(void **state)
{
	struct block_header before = { .recording = 1, .sequence = UINT32_MAX };
	struct block_header after = { .recording = 1 }, next = { .recording = 2 };

	assert_true(block_is_newer(&after, &before));
	assert_false(block_is_newer(&before, &after));
	assert_false(block_is_newer(&after, &after));
	assert_true(block_is_newer(&next, &before));
}

static void armor_is_standard_base64(void **state)
{
	struct block block;
	char line[ARMOR_LINE_MAX];

	test_block(&block, (struct block_header){ .size = 100 }, 0xfffefdfc);
	for (size_t size = 1; size <= ARMOR_LINE_BYTES; size++) {
		g_autofree char *digits = g_base64_encode(block.payload, size);
		g_autofree char *expected = g_strconcat(ARMOR_MARK, digits, "\n", NULL);

		assert_int_equal(armor_line(line, block.payload, size), strlen(expected));
		assert_memory_equal(line, expected, strlen(expected));
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(crc_has_the_published_values),
		cmocka_unit_test(crc_instruction_agrees_at_every_size_and_alignment),
		cmocka_unit_test(every_flipped_bit_and_every_cut_is_noticed),
		cmocka_unit_test(order_survives_the_wrap_of_the_sequence),
		cmocka_unit_test(armor_is_standard_base64),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
