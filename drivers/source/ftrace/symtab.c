// SPDX-License-Identifier: MIT
/* A sorted table of kernel functions, filled in batches from kallsyms. */
#include <string.h>

#include "drivers/kernel/proc/kallsyms.h"
#include "drivers/source/ftrace/symtab.h"

/* kallsyms has no sizes: a function ends at the next symbol, or at the latest after this. */
#define FUNCTION_MAX (128 * KIB)
/* An address in no function stands for this much, so that its neighbours cost no more passes. */
#define GAP_MAX	    (4 * KIB)
#define NAME_BYTES  32 /* the average is 20 */
#define RECENT_BITS 11
#define NO_NAME	    0

struct wanted {
	u64 address;
	u64 start; /* the nearest symbol at or below, if it is above the previous address */
	u64 end;   /* the nearest one above */
	u32 name;
};

struct pass {
	u64 first_address; /* of the kernel proper */
	u32 newest_name;
};

_Static_assert(CONFIG_KERNEL_SYMBOLS_MAX > SYMTAB_BATCH, "a batch must fit");

static struct symbol symbols[CONFIG_KERNEL_SYMBOLS_MAX];
static struct wanted batch[SYMTAB_BATCH];
static char names[CONFIG_KERNEL_SYMBOLS_MAX * NAME_BYTES];
static u32 nr_symbols, nr_wanted, names_used;
/* Hints by hash of the address, to spare most searches. They are checked, so they may be stale. */
static u16 recent[1 << RECENT_BITS];

/* The number of items below @address, in a sorted array of items that start with theirs. */
static u32 count_below(const void *items, size_t item_size, u32 nr, u64 address)
{
	u32 low = 0;

	while (low < nr) {
		u32 middle = (low + nr) / 2;

		if (*(const u64 *)((const char *)items + middle * item_size) < address)
			low = middle + 1;
		else
			nr = middle;
	}
	return low;
}

static bool covers(u32 index, u64 address)
{
	return index < nr_symbols && address - symbols[index].address < symbols[index].size;
}

struct symbol *symtab_find(u64 address)
{
	u16 *hint = &recent[(u32)address * 0x9e3779b1u >> (32 - RECENT_BITS)];

	if (!covers(*hint, address))
		*hint = count_below(symbols, sizeof(*symbols), nr_symbols, address + 1) - 1;
	return covers(*hint, address) ? &symbols[*hint] : NULL;
}

const char *symtab_name(const struct symbol *symbol)
{
	return names + symbol->name;
}

bool symtab_want(u64 address)
{
	u32 at = count_below(batch, sizeof(*batch), nr_wanted, address);

	if (at == nr_wanted || batch[at].address != address) {
		memmove(batch + at + 1, batch + at, (nr_wanted++ - at) * sizeof(*batch));
		batch[at] = (struct wanted){ .address = address, .end = NEVER };
	}
	return nr_wanted == SYMTAB_BATCH;
}

bool symtab_has_batch(void)
{
	return nr_wanted;
}

/* Most of kallsyms is sorted, so the name that a nearer symbol displaces is mostly the newest. */
static u32 keep_name(struct pass *pass, const struct kallsym *symbol, u32 displaced)
{
	char *out;

	if (displaced != NO_NAME && displaced == pass->newest_name)
		names_used = displaced - 1;
	if (strlen(symbol->name) + 2 > sizeof(names) - names_used)
		return NO_NAME;
	pass->newest_name = names_used + 1;
	out = names + pass->newest_name;
	for (const char *in = symbol->name; *in; in++)
		if (*in != '[' && *in != ']')
			*out++ = *in;
	*out = '\0';
	names_used = out - names;
	return pass->newest_name;
}

static bool is_function(const struct kallsym *symbol)
{
	char type = symbol->type | ('a' - 'A');

	/* Modules on Arm and RISC-V list the assembler's marks and labels too. */
	return (type == 't' || type == 'w') && symbol->name[0] != '$' && symbol->name[0] != '.';
}

static int offer(void *context, const struct kallsym *symbol)
{
	struct pass *pass = context;
	u64 address = symbol->address;
	u32 at;

	if (!is_function(symbol))
		return 0;
	if (!address)
		return -EPERM;
	if (!pass->first_address)
		pass->first_address = address;

	at = count_below(batch, sizeof(*batch), nr_wanted, address);
	if (at)
		batch[at - 1].end = min(batch[at - 1].end, address);
	/* The kernel proper comes first and in order: if it held the whole batch, stop. */
	if (at == nr_wanted)
		return !symbol->name[symbol->length] && batch[0].address >= pass->first_address;

	/* Of several names for one address, the kernel puts the best first. */
	if (address > batch[at].start && batch[at].address - address < FUNCTION_MAX) {
		batch[at].start = address;
		batch[at].name = keep_name(pass, symbol, batch[at].name);
	}
	return 0;
}

static void insert(u64 address, u32 size, u32 name, void (*found)(struct symbol *symbol))
{
	u32 at = count_below(symbols, sizeof(*symbols), nr_symbols, address);

	memmove(symbols + at + 1, symbols + at, (nr_symbols++ - at) * sizeof(*symbols));
	symbols[at] = (struct symbol){ .address = address, .size = size, .name = name };
	found(&symbols[at]);
}

int symtab_resolve(void (*found)(struct symbol *symbol))
{
	struct pass pass = {};
	int result;

	if (nr_symbols + nr_wanted > ARRAY_SIZE(symbols) ||
	    names_used + nr_wanted * NAME_BYTES > sizeof(names))
		symtab_forget();
	result = kallsyms_each(offer, &pass);

	/* Addresses with no symbol between them share their end. */
	for (u32 i = nr_wanted; i > 1; i--)
		batch[i - 2].end = min(batch[i - 2].end, batch[i - 1].end);

	for (const struct wanted *wanted = batch; wanted < batch + nr_wanted; wanted++) {
		bool named = wanted->name != NO_NAME;
		u64 start = named ? wanted->start : wanted->address;
		u64 limit = named ? FUNCTION_MAX : GAP_MAX;

		if (!symtab_find(wanted->address))
			insert(start, min(wanted->end - start, limit), wanted->name, found);
	}
	nr_wanted = 0;
	return min(result, 0);
}

void symtab_clear_sent(void)
{
	for (u32 i = 0; i < nr_symbols; i++)
		symbols[i].sent = false;
}

void symtab_forget(void)
{
	nr_symbols = 0;
	names_used = 0;
}
