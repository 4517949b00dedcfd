// SPDX-License-Identifier: MIT
/* The register tables against each other and the ABIs, and the CRC instruction. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

#include <cmocka.h>

#include "arch/arch.h"
#include "core/event/names.h"

static int bit_of(const struct arch_abi *abi, const char *name)
{
	return words_find(abi->register_names, name, strlen(name));
}

static void finds_abis_by_machine(void **state)
{
	assert_ptr_equal(arch_find("x86_64"), &arch_x86_64);
	assert_ptr_equal(arch_find("i586"), &arch_i386);
	assert_ptr_equal(arch_find("aarch64"), &arch_arm64);
	assert_ptr_equal(arch_find("arm64"), &arch_arm64);
	assert_ptr_equal(arch_find("armv5tejl"), &arch_arm);
	assert_ptr_equal(arch_find("riscv64"), &arch_riscv64);
	assert_ptr_equal(arch_find("mips"), &arch_mips);
	assert_null(arch_find("sparc"));
	assert_null(arch_find(""));
}

static void tables_are_consistent(void **state)
{
	const struct arch_abi *all[] = { &arch_x86_64, &arch_i386,    &arch_arm64,
					 &arch_arm,    &arch_riscv64, &arch_mips };

	for (size_t i = 0; i < ARRAY_SIZE(all); i++) {
		const struct arch_abi *abi = all[i];
		u64 numbers = 0;
		BUF(name, EVENT_NAME_MAX);

		assert_ptr_equal(arch_find(abi->name), abi);
		assert_int_equal(abi->mask >> (abi->nr_registers - 1), 1);
		assert_true(words_get(abi->register_names, abi->nr_registers - 1, &name));
		assert_false(words_get(abi->register_names, abi->nr_registers, &name));
		assert_int_equal(abi->sp, bit_of(abi, "sp"));
		for (int bit = 0; bit < abi->nr_registers; bit++) {
			if (abi->dwarf[bit] == ARCH_NONE)
				continue;
			assert_true(abi->mask & BIT(bit));
			assert_false(numbers & BIT(abi->dwarf[bit]));
			numbers |= BIT(abi->dwarf[bit]);
		}
	}
}

static void x86_numbers_its_registers_differently_in_each_abi(void **state)
{
	assert_int_equal(arch_x86_64.dwarf[bit_of(&arch_x86_64, "dx")], 1);
	assert_int_equal(arch_x86_64.dwarf[arch_x86_64.sp], 7);
	assert_int_equal(arch_x86_64.dwarf[bit_of(&arch_x86_64, "r15")], 15);
	assert_int_equal(arch_i386.dwarf[bit_of(&arch_i386, "cx")], 1);
	assert_int_equal(arch_i386.dwarf[arch_i386.sp], 4);
	assert_ptr_equal(arch_of_task(&arch_x86_64, PERF_SAMPLE_REGS_ABI_32), &arch_i386);
	assert_ptr_equal(arch_of_task(&arch_x86_64, PERF_SAMPLE_REGS_ABI_64), &arch_x86_64);
}

static void indexes_registers_past_holes_in_the_mask(void **state)
{
	assert_int_equal(arch_register_index(arch_x86_64.mask, bit_of(&arch_x86_64, "r8")), 12);
	assert_int_equal(arch_register_index(arch_x86_64.mask, bit_of(&arch_x86_64, "ds")),
			 ARCH_NONE);
	assert_int_equal(arch_register_index(arch_x86_64.mask, arch_x86_64.lr), ARCH_NONE);
	assert_int_equal(arch_register_index(arch_arm64.mask, arch_arm64.ip), 32);
}

static void cleans_code_pointers(void **state)
{
	assert_int_equal(0x002aaaaad0001234 & arch_code_mask(&arch_arm64, 0xffff8a5c1fff),
			 0xaaaad0001234);
	assert_int_equal(0x002a5ad5d0001234 & arch_code_mask(&arch_arm64, 0x7f8a5c1fff),
			 0x55d0001234);
	assert_int_equal(0x10235 & arch_code_mask(&arch_arm, 0x20000), 0x10234);
	assert_int_equal(0x2a000000401235 & arch_code_mask(&arch_x86_64, 0x402000),
			 0x2a000000401235);
}

static void crc_instruction_gives_the_check_value(void **state)
{
	static const char digits[] = "123456789";

	for (size_t split = 0; split <= strlen(digits); split++) {
		u32 crc = UINT32_MAX;

		if (!arch_crc32c(&crc, digits, split)) {
			print_message("this processor has no CRC-32C instruction\n");
			skip();
		}
		arch_crc32c(&crc, digits + split, strlen(digits) - split);
		assert_int_equal(~crc, 0xe3069283);
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(finds_abis_by_machine),
		cmocka_unit_test(tables_are_consistent),
		cmocka_unit_test(x86_numbers_its_registers_differently_in_each_abi),
		cmocka_unit_test(indexes_registers_past_holes_in_the_mask),
		cmocka_unit_test(cleans_code_pointers),
		cmocka_unit_test(crc_instruction_gives_the_check_value),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
