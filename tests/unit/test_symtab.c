// SPDX-License-Identifier: MIT
/* The table of kernel functions, against a plain search of a made-up kallsyms. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <cmocka.h>

#include "drivers/kernel/proc/kallsyms.h"
#include "drivers/source/ftrace/symtab.h"

#define KERNEL	  0xffffffff81000000ull
#define MODULE	  0xffffffff01000000ull /* below the kernel, as on Arm and RISC-V */
#define NR_KERNEL (3 * CONFIG_KERNEL_SYMBOLS_MAX)
#define NR_MODULE 499 /* a prime, so that any stride shuffles them */
#define STEP	  64

static unsigned int nr_read, nr_found;
static bool hidden;

int __wrap_kallsyms_each(int (*visit)(void *, const struct kallsym *), void *context);

/* Each function is followed by an alias and a mark. A module's are in no order. */
int __wrap_kallsyms_each(int (*visit)(void *, const struct kallsym *), void *context)
{
	int result = 0;

	for (nr_read = 0; nr_read < NR_KERNEL + NR_MODULE && !result; nr_read++) {
		bool in_module = nr_read >= NR_KERNEL;
		unsigned int index = in_module ? nr_read * 37 % NR_MODULE : nr_read;
		u64 address = hidden ? 0 : (in_module ? MODULE : KERNEL) + (u64)index * STEP;
		char name[32];

		snprintf(name, sizeof(name), in_module ? "m%u\t[mod]" : "k%u", index);
		result = visit(context,
			       &(struct kallsym){ address, 't', name, strcspn(name, "\t") });
		if (!result && !in_module)
			result = visit(context, &(struct kallsym){ address, 'T', "alias", 5 });
		if (!result)
			result = visit(context, &(struct kallsym){ address + 8, 't', "$x", 2 });
	}
	return result;
}

static void count_found(struct symbol *symbol)
{
	nr_found++;
}

static void expect_function(u64 address)
{
	const struct symbol *symbol = symtab_find(address);
	u64 index = (address - (address < KERNEL ? MODULE : KERNEL)) / STEP;
	char name[32];

	snprintf(name, sizeof(name), address < KERNEL ? "m%llu\tmod" : "k%llu", index);
	assert_non_null(symbol);
	assert_string_equal(symtab_name(symbol), name);
	assert_int_equal(symbol->address, address / STEP * STEP);
	assert_int_equal(symbol->size, STEP);
}

static void a_pass_stops_after_its_last_address(void **state)
{
	symtab_want(KERNEL + 10 * STEP + 20);
	symtab_want(KERNEL + 10 * STEP);
	symtab_want(KERNEL + 11 * STEP - 1);
	assert_int_equal(symtab_resolve(count_found), 0);
	assert_int_equal(nr_found, 1);
	assert_int_equal(nr_read, 12);
	expect_function(KERNEL + 10 * STEP + 33);
	assert_null(symtab_find(KERNEL + 11 * STEP));
}

static void an_address_in_no_function_is_asked_for_once(void **state)
{
	symtab_want(KERNEL - 16);
	assert_int_equal(symtab_resolve(count_found), 0);
	assert_string_equal(symtab_name(symtab_find(KERNEL - 1)), "");
	assert_null(symtab_find(KERNEL));
}

/* Many times more functions than the table holds. */
static void every_batch_is_resolved(void **state)
{
	srandom(1);
	for (int round = 0; round < 20; round++) {
		u64 wanted[4 * SYMTAB_BATCH];
		unsigned int nr = 0;
		bool full = false;

		while (!full && nr < ARRAY_SIZE(wanted)) {
			u64 address = random() % 8 ? KERNEL + random() % ((NR_KERNEL - 1) * STEP) :
						     MODULE + random() % ((NR_MODULE - 1) * STEP);

			if (!symtab_find(address))
				full = symtab_want(wanted[nr++] = address);
		}
		assert_int_equal(symtab_resolve(count_found), 0);
		while (nr)
			expect_function(wanted[--nr]);
	}
}

static void hidden_addresses_are_told(void **state)
{
	hidden = true;
	symtab_forget();
	symtab_want(KERNEL);
	assert_int_equal(symtab_resolve(count_found), -EPERM);
	assert_false(symtab_has_batch());
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_pass_stops_after_its_last_address),
		cmocka_unit_test(an_address_in_no_function_is_asked_for_once),
		cmocka_unit_test(every_batch_is_resolved),
		cmocka_unit_test(hidden_addresses_are_told),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
