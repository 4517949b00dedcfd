// SPDX-License-Identifier: MIT
#include "host/symbols/plt.h"

#include "host/symbols/dynamic.h"
#include "host/symbols/plt_stubs.h"

#define STUB_ALIGNMENT 4

struct plt {
	struct dynamic dynamic;
	const GArray *functions;
	GArray *relocations; /* those that may lead to a function, by slot */
};

static void keep_relocation(void *context, const struct relocation *relocation)
{
	struct plt *plt = context;

	if (relocation->symbol || plt_is_indirect(plt->dynamic.binary, relocation->type))
		g_array_append_vals(plt->relocations, relocation, 1);
}

struct plt *plt_new(const struct binary *binary, const GArray *functions)
{
	struct plt *plt = g_new(struct plt, 1);

	*plt = (struct plt){ dynamic_read(binary), functions,
			     g_array_new(false, false, sizeof(struct relocation)) };
	dynamic_each_relocation(&plt->dynamic, keep_relocation, plt);
	g_array_sort(plt->relocations, by_start);
	return plt;
}

void plt_free(struct plt *plt)
{
	g_array_unref(plt->relocations);
	g_free(plt);
}

static const char *target_of(const struct plt *plt, const struct plt_stub *stub)
{
	const struct relocation *relocation = last_at_or_below(plt->relocations, stub->slot);
	const struct symbol *chooser;
	GElf_Sym symbol;
	u64 address;

	if (stub->symbol)
		return dynamic_symbol(&plt->dynamic, stub->symbol, &symbol);
	if (!relocation || relocation->slot != stub->slot)
		return NULL;
	if (relocation->symbol)
		return dynamic_symbol(&plt->dynamic, relocation->symbol, &symbol);
	/* The symbol of a function such as memcpy() is at the code that chooses its variant. */
	address = binary_code_address(plt->dynamic.binary, relocation->addend);
	chooser = symtab_at(plt->functions, address);
	return chooser && chooser->start == address ? chooser->name : NULL;
}

/* From the farthest start, since what is left of a stub without its prefix is one too. */
bool plt_stub_at(const struct plt *plt, u64 address, struct symbol *found)
{
	for (int back = PLT_STUB_SIZE_MAX - STUB_ALIGNMENT; back >= 0; back -= STUB_ALIGNMENT) {
		u64 start = address - address % STUB_ALIGNMENT - back;
		struct plt_stub stub = plt_stub_decode(plt->dynamic.binary, plt->dynamic.got,
						       start);

		if (address - start < stub.size) {
			*found = (struct symbol){ start, start + stub.size, target_of(plt, &stub) };
			return found->name;
		}
	}
	return false;
}
