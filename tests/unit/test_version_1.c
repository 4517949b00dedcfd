// SPDX-License-Identifier: MIT
/* Random records of random layouts, as release 0.1.0 coded them, still decode to their bytes. */
#include <glib.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stdint.h>
#include <cmocka.h>

#include "core/block/block.h"
#include "core/codec/codec.h"

static void every_field_and_role_decodes(void **state)
{
	static u64 memory[DECODER_MEMORY / sizeof(u64)], words[RECORD_MAX / sizeof(u64)];
	g_autoptr(GChecksum) digest = g_checksum_new(G_CHECKSUM_SHA256);
	g_autoptr(GByteArray) run = g_byte_array_new();
	struct decoder *decoder = decoder_init(memory);
	struct block_header first = {}, header;
	g_autofree char *bytes = NULL;
	size_t size, nr_records = 0;

	assert_true(g_file_get_contents("tests/compat/v1-random.blocks", &bytes, &size, NULL));
	for (size_t at = 0; at < size; at += block_size(&header)) {
		struct record record;
		int status;

		assert_true(block_check(bytes + at, size - at, &header) > 0);
		first = run->len ? first : header;
		g_byte_array_append(run, (u8 *)bytes + at + sizeof(header), header.size);
		if (header.flags & BLOCK_MORE)
			continue;
		assert_int_equal(decoder_start(decoder, 1, first.flags, run->data, run->len), 0);
		for (; (status = decoder_next(decoder, &record)) > 0; nr_records++)
			g_checksum_update(digest, (u8 *)words,
					  (gssize)record_synthesize(&record, words));
		assert_int_equal(status, 0);
		g_byte_array_set_size(run, 0);
	}
	assert_int_equal(nr_records, 560);
	assert_string_equal(g_checksum_get_string(digest),
			    "01c9f924c6351550b706815963b01d00280d2555bfe70f5b8f851f099c36cfad");
}

int main(void)
{
	const struct CMUnitTest tests[] = { cmocka_unit_test(every_field_and_role_decodes) };

	return cmocka_run_group_tests(tests, NULL, NULL);
}
