// SPDX-License-Identifier: MIT
/*
 * What mote-host parses of an ELF file by itself: dynamic symbols, PLT stubs, the bounds in unwind
 * tables, MiniDebugInfo, Go's table, and the wrapping of DWARF. There is a seed for each.
 */
#include <assert.h>
#include <string.h>

#include "host/symbols/debug_data.h"
#include "host/symbols/plt.h"
#include "host/symbols/unwind_bounds.h"

#define CODE_TRIED (2 * KIB)

static void check_table(const GArray *table)
{
	for (unsigned int i = 0; i < table->len; i++) {
		const struct symbol *symbol = &g_array_index(table, struct symbol, i);

		assert(strlen(symbol->name) < UINT32_MAX);
		assert(!i || symbol[-1].start < symbol->start);
	}
}

static void try_stubs(const struct binary *binary, const GArray *symbols)
{
	struct plt *plt = plt_new(binary, symbols);
	GElf_Phdr segment = { 0 };
	struct symbol stub;

	binary_segment(binary, PT_LOAD, &segment);
	for (u64 into = 0; into < min(segment.p_filesz, CODE_TRIED); into += 2 * sizeof(u32)) {
		u64 address = segment.p_vaddr + into;

		if (plt_stub_at(plt, address, &stub))
			assert(address - stub.start < stub.end - stub.start &&
			       strlen(stub.name) < UINT32_MAX);
	}
	plt_free(plt);
}

int LLVMFuzzerTestOneInput(const u8 *data, size_t size)
{
	struct binary *binary = binary_from_bytes("fuzz", (struct bytes){ data, size });
	g_autoptr(GArray) symbols = NULL;
	g_autoptr(GArray) bounds = NULL;
	const char *build_id;

	if (!binary)
		return 0;
	symbols = binary_symbols(binary);
	bounds = unwind_bounds(binary);
	check_table(symbols);
	check_table(bounds);
	try_stubs(binary, symbols);

	binary->has_dwarf = true;
	debug_data_check(binary);
	debug_data_shared_path(binary, &build_id);
	binary_dwarf(binary);
	binary_close(binary);
	return 0;
}
