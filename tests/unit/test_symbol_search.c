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
#include "drivers/kernel/proc/symbol_search.h"

#define KERNEL	  0xffffffff81000000ull
#define MODULE	  0xffffffff01000000ull /* below the kernel, as on Arm and RISC-V */
#define NR_KERNEL (3 * CONFIG_KERNEL_SYMBOLS_MAX)
#define NR_MODULE 499 /* a prime, so that any stride shuffles them */
#define STEP	  64

static struct symbol_table table;
static struct address_set wanted;
static struct symbol_search search;
static unsigned int nr_read;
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
		result = visit(context, &(struct kallsym){ address, 't', name });
		if (!result && !in_module)
			result = visit(context, &(struct kallsym){ address, 'T', "alias" });
		if (!result)
			result = visit(context, &(struct kallsym){ address + 8, 't', "$x" });
	}
	return result;
}

static int resolve(void)
{
	int error;

	symbol_search_prepare(&search, &wanted);
	error = symbol_search_run(&search);
	symbol_table_merge(&table, &search.found);
	return error;
}

static void expect_function(u64 address)
{
	const struct symbol *symbol = symbol_find(&table, address);
	u64 index = (address - (address < KERNEL ? MODULE : KERNEL)) / STEP;
	char name[32];

	snprintf(name, sizeof(name), address < KERNEL ? "m%llu\tmod" : "k%llu", index);
	assert_non_null(symbol);
	assert_string_equal(symbol_name(&table, symbol), name);
	assert_int_equal(symbol->address, address / STEP * STEP);
	assert_int_equal(symbol->size, STEP);
}

static void a_pass_stops_after_its_last_address(void **state)
{
	address_set_add(&wanted, KERNEL + 10 * STEP + 20, 1);
	address_set_add(&wanted, KERNEL + 10 * STEP, 2);
	address_set_add(&wanted, KERNEL + 11 * STEP - 1, 1);
	assert_int_equal(resolve(), 0);
	assert_int_equal(search.found.nr, 1);
	assert_int_equal(search.found.symbols[0].askers, 1 | 2);
	assert_int_equal(nr_read, 12);
	expect_function(KERNEL + 10 * STEP + 33);
	assert_null(symbol_find(&table, KERNEL + 11 * STEP));
}

static void an_address_in_no_function_is_asked_for_once(void **state)
{
	address_set_add(&wanted, KERNEL - 16, 1);
	assert_int_equal(resolve(), 0);
	assert_string_equal(symbol_name(&table, symbol_find(&table, KERNEL - 1)), "");
	assert_null(symbol_find(&table, KERNEL));
}

/* Many times more functions than the table holds. */
static void every_batch_is_resolved(void **state)
{
	srandom(1);
	for (int round = 0; round < 20; round++) {
		u64 addresses[SYMBOLS_MAX / 4];

		for (size_t i = 0; i < ARRAY_SIZE(addresses); i++) {
			do
				addresses[i] = random() % 64 ?
						       KERNEL +
							       random() % ((NR_KERNEL - 1) * STEP) :
						       MODULE + random() % ((NR_MODULE - 1) * STEP);
			while (symbol_find(&table, addresses[i]));
			assert_true(address_set_add(&wanted, addresses[i], 1));
		}
		assert_int_equal(resolve(), 0);
		for (size_t i = 0; i < ARRAY_SIZE(addresses); i++)
			expect_function(addresses[i]);
	}
}

static void hidden_addresses_are_reported(void **state)
{
	hidden = true;
	address_set_add(&wanted, KERNEL, 1);
	assert_int_equal(resolve(), -EPERM);
	assert_int_equal(wanted.nr, 0);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_pass_stops_after_its_last_address),
		cmocka_unit_test(an_address_in_no_function_is_asked_for_once),
		cmocka_unit_test(every_batch_is_resolved),
		cmocka_unit_test(hidden_addresses_are_reported),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
