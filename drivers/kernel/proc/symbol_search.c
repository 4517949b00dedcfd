// SPDX-License-Identifier: MIT
#include "drivers/kernel/proc/symbol_search.h"

#include "drivers/kernel/proc/kallsyms.h"

/* kallsyms has no sizes: a function ends at the next symbol, or at the latest after this. */
#define FUNCTION_MAX (128 * KIB)
/* An address in no function stands for this much, so that its neighbours cost no more passes. */
#define GAP_MAX (4 * KIB)
#define NO_NAME 0

bool address_set_add(struct address_set *set, u64 address, u8 askers)
{
	u16 *bucket = &set->buckets[hash_32(address, ADDRESS_BUCKET_BITS)];

	for (u16 i = *bucket; i; i = set->entries[i - 1].next) {
		if (set->entries[i - 1].address == address) {
			set->entries[i - 1].askers |= askers;
			return true;
		}
	}
	if (set->nr == SYMBOLS_MAX)
		return false;
	set->entries[set->nr++] = (struct wanted_address){ address, *bucket, askers };
	*bucket = set->nr;
	return true;
}

void address_set_answer(struct address_set *set, struct symbol_table *found)
{
	u32 nr = set->nr;

	address_set_clear(set);
	for (u32 i = 0; i < nr; i++) {
		struct wanted_address wanted = set->entries[i];
		struct symbol *symbol = symbol_find(found, wanted.address);

		if (symbol)
			symbol->askers |= wanted.askers;
		else
			address_set_add(set, wanted.address, wanted.askers);
	}
}

void symbol_search_prepare(struct symbol_search *search, struct address_set *set)
{
	for (u32 i = 0; i < set->nr; i++)
		search->queries[i] = (struct symbol_query){
			.address = set->entries[i].address,
			.end = NEVER,
			.askers = set->entries[i].askers,
		};
	search->nr = set->nr;
	address_set_clear(set);
}

/* Shell's sort, in a tenth of the code of musl's qsort(). */
static void sort_by_address(struct symbol_query *queries, u32 nr)
{
	for (u32 gap = nr; gap > 1;) {
		gap = gap / 3 | 1;
		for (u32 i = gap; i < nr; i++) {
			struct symbol_query query = queries[i];
			u32 at = i;

			for (; at >= gap && queries[at - gap].address > query.address; at -= gap)
				queries[at] = queries[at - gap];
			queries[at] = query;
		}
	}
}

/* Most of kallsyms is sorted, so the name that a nearer symbol displaces is mostly the newest. */
static u32 store_name(struct symbol_search *search, const struct kallsym *symbol, u32 displaced)
{
	struct symbol_table *found = &search->found;
	size_t size = strlen(symbol->name) + 1;

	if (displaced != NO_NAME && displaced == search->newest_name)
		found->names_used = displaced - 1;
	if (size >= sizeof(found->names) - found->names_used)
		return NO_NAME;
	search->newest_name = found->names_used + 1;
	memcpy(found->names + search->newest_name, symbol->name, size);
	found->names_used += size;
	return search->newest_name;
}

static bool is_function(const struct kallsym *symbol)
{
	char type = symbol->type | ('a' - 'A');

	/* Modules on Arm and RISC-V list the assembler's marks and labels too. */
	return (type == 't' || type == 'w') && symbol->name[0] != '$' && symbol->name[0] != '.';
}

static int offer(void *context, const struct kallsym *symbol)
{
	struct symbol_search *search = context;
	struct symbol_query *queries = search->queries;
	u64 address = symbol->address;
	u32 at = search->place;

	if (!is_function(symbol))
		return 0;
	if (!address)
		return -EPERM;
	if (!search->first_address)
		search->first_address = address;

	if ((at && queries[at - 1].address >= address) ||
	    (at < search->nr && queries[at].address < address))
		at = search->place = count_below(queries, sizeof(*queries), search->nr, address);
	if (at)
		queries[at - 1].end = min(queries[at - 1].end, address);
	/* The kernel proper comes first and in order: if it held every address, stop. */
	if (at == search->nr)
		return !strchr(symbol->name, '\t') && queries[0].address >= search->first_address;

	/* Of several names for one address, the kernel puts the best first. */
	if (address > queries[at].start && queries[at].address - address < FUNCTION_MAX) {
		queries[at].start = address;
		queries[at].name = store_name(search, symbol, queries[at].name);
	}
	return 0;
}

static void remove_brackets(char *name)
{
	char *out = name;

	for (const char *in = name; *in; in++)
		if (*in != '[' && *in != ']')
			*out++ = *in;
	*out = '\0';
}

static void add_answer(struct symbol_table *found, const struct symbol_query *query)
{
	struct symbol *symbol = symbol_find(found, query->address);
	bool is_named = query->name != NO_NAME;
	u64 start = is_named ? query->start : query->address;
	u64 limit = is_named ? FUNCTION_MAX : GAP_MAX;

	remove_brackets(found->names + query->name);
	if (symbol)
		symbol->askers |= query->askers;
	else
		found->symbols[found->nr++] = (struct symbol){ start,
							       min(query->end - start, limit),
							       query->name, query->askers };
}

int symbol_search_run(struct symbol_search *search)
{
	struct symbol_query *queries = search->queries;
	int result;

	search->first_address = search->newest_name = search->place = 0;
	symbol_table_clear(&search->found);
	sort_by_address(queries, search->nr);
	result = kallsyms_each(offer, search);

	/* Addresses with no symbol between them share their end. */
	for (u32 i = search->nr; i > 1; i--)
		queries[i - 2].end = min(queries[i - 2].end, queries[i - 1].end);
	for (u32 i = 0; i < search->nr; i++)
		add_answer(&search->found, &queries[i]);
	return min(result, 0);
}
