// SPDX-License-Identifier: MIT
#include <fnmatch.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stdint.h>
#include <string.h>
#include <cmocka.h>

#include "core/lib/buf.h"
#include "core/lib/glob.h"
#include "tests/unit/support/random_record.h"

#define PIECES_MAX 6

static void add_pieces(struct buf *text, const char *const *pieces, size_t nr, u64 *seed)
{
	for (u64 left = random_next(seed) % PIECES_MAX; left; left--)
		buf_puts(text, pieces[random_next(seed) % nr]);
}

static void agrees_with_fnmatch(void **state)
{
	static const char *const elements[] = { "*",	"*",	 "?",	 "a",	 "b",	"C",
						"[ab]", "[a-c]", "[!a]", "[]a]", "[a-]" };
	static const char *const letters[] = { "a", "b", "c", "A", "C", "]", "-" };
	unsigned int matched = 0;
	u64 seed = 1;

	for (int i = 0; i < 100000; i++) {
		BUF(pattern, 64);
		BUF(name, 64);

		add_pieces(&pattern, elements, ARRAY_SIZE(elements), &seed);
		add_pieces(&name, letters, ARRAY_SIZE(letters), &seed);
		if (glob_matches(pattern.text, name.text) != !fnmatch(pattern.text, name.text, 0) ||
		    glob_matches_any_case(pattern.text, name.text) !=
			    !fnmatch(pattern.text, name.text, FNM_CASEFOLD))
			fail_msg("'%s' on '%s'", pattern.text, name.text);
		matched += glob_matches(pattern.text, name.text);
	}
	assert_true(matched > 1000);
}

static void an_open_bracket_is_itself(void **state)
{
	assert_true(glob_matches("a[", "a["));
	assert_true(glob_matches("[!", "[!"));
	assert_false(glob_matches("[ab", "a"));
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(agrees_with_fnmatch),
		cmocka_unit_test(an_open_bracket_is_itself),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
