// SPDX-License-Identifier: MIT
#include "core/probe/probe_sites.h"

#include "core/block/crc32c.h"
#include "core/lib/message.h"
#include "core/lib/scan.h"
#include "core/probe/probe_arguments.h"

#define NT_STAPSDT	  3
#define FINGERPRINT_BYTES 256
#define ARM_NOP		  0xe320f000
#define ARM_OLD_NOP	  0xe1a00000 /* mov r0, r0 */
#define ON_THE_HOST	  "if it is stripped, let 'mote-host probe' find the place in an unstripped copy"

struct search {
	const struct spec *spec;
	const struct probed_file *file;
	probe_site_fn *visit;
	void *context;
	struct suggestion suggestion;
	unsigned int count;
	u64 addresses[PROBE_SITES_MAX];
};

static int refuse(const struct search *search, const char *reason)
{
	return fail(EINVAL, "cannot probe %s in '%s': %pL", search->spec->detail,
		    search->spec->name, reason);
}

static int add_site(struct search *search, u64 address, u64 semaphore, const char *arguments)
{
	struct probe_site site = { elf_offset_of(&search->file->code, address, PF_X), semaphore,
				   arguments };
	const char *hazard;

	for (unsigned int i = 0; i < search->count; i++)
		if (search->addresses[i] == address)
			return 0;
	hazard = probe_hazard(search->file, address, search->spec->kind == SPEC_URETPROBE);
	if (search->count == PROBE_SITES_MAX)
		hazard =
			"more than 64 places have this name\ngive the offsets of those that matter";
	if (hazard)
		return refuse(search, hazard);
	search->addresses[search->count++] = address;
	return search->visit(search->context, &site);
}

static int add_symbol(struct search *search, const struct elf_symbol *symbol, u64 offset)
{
	if (symbol->type == STT_GNU_IFUNC)
		return refuse(
			search,
			"it is an IFUNC, which runs only once, to pick a version for the processor\n"
			"probe the version that 'mote-host report' shows");
	if (offset && offset >= symbol->size)
		return refuse(
			search,
			"the offset is past the end of the function\n'objdump -d' shows its code");
	return add_site(search, elf_symbol_address(&search->file->code, symbol) + offset, 0, NULL);
}

/* NAME[+OFFSET]. In .symtab a version follows the name, after an @. */
static int find_functions(struct search *search)
{
	const struct spec *spec = search->spec;
	size_t length = strcspn(spec->detail, "+");
	struct elf_symbols walk = { &search->file->symbols };
	struct elf_symbol symbol;
	u64 offset = 0;
	int error = 0;

	if (spec->detail[length] && !parse_number(spec->detail + length + 1, &offset))
		return spec_error(spec, spec->detail + length, "the offset must be a number");
	while (!error && elf_next_symbol(&walk, &symbol))
		if (!strncmp(symbol.name, spec->detail, length) &&
		    strchr("@", symbol.name[length]) && symbol.type != STT_FILE &&
		    symbol.type != STT_TLS)
			error = add_symbol(search, &symbol, offset);
	walk = (struct elf_symbols){ walk.elf };
	while (!error && !search->count && elf_next_symbol(&walk, &symbol))
		if (symbol.type == STT_FUNC)
			suggestion_offer(&search->suggestion, symbol.name);
	return error;
}

/* Three addresses, and three strings. The second address shows how far prelinking has moved all. */
static int try_note(struct search *search, const struct elf_note *note)
{
	const struct elf_image *elf = &search->file->symbols, *code = &search->file->code;
	u64 word = elf->is_wide ? 8 : 4, strings = note->offset + 3 * word, instruction;
	const char *provider = elf_string(elf, strings);
	const char *name = elf_string(elf, strings += strlen(provider) + 1);
	u64 address = elf_number(elf, note->offset, word), moved = 0;
	u64 semaphore = elf_number(elf, note->offset + 2 * word, word);
	BUF(arguments, PROBE_ARGUMENTS_MAX);
	BUF(whole, SUGGESTION_MAX * 2);
	struct elf_section base;

	buf_printf(&whole, "%s:%s", provider, name);
	suggestion_offer(&search->suggestion, whole.text);
	if (strcmp(whole.text, search->spec->detail) != 0)
		return 0;
	if (elf_section_named(code, ".stapsdt.base", &base))
		moved = base.address - elf_number(elf, note->offset + word, word);
	address += moved;
	semaphore = semaphore ? elf_offset_of(code, semaphore + moved, PF_W) : 0;
	if (semaphore == NEVER)
		return refuse(search,
			      "its semaphore is not in the file, where the kernel looks for it\n"
			      "define that in the section .probes");
	/* The site is a NOP, which tells the instruction set even where no symbol does. */
	instruction = elf_number(code, elf_offset_of(code, address, PF_X), sizeof(u32));
	if (code->machine == EM_ARM && instruction != ARM_NOP && instruction != ARM_OLD_NOP)
		return refuse(search, PROBE_IS_THUMB);
	probe_arguments_from_note(&arguments, elf_string(elf, strings + strlen(name) + 1),
				  search->file->abi);
	return add_site(search, address, semaphore, arguments.text);
}

static int find_notes(struct search *search)
{
	const struct elf_image *elf = &search->file->symbols;
	struct elf_section notes;
	struct elf_note note;
	int error = 0;

	if (!elf_section_named(elf, ".note.stapsdt", &notes))
		return 0;
	for (u64 at = notes.offset;
	     !error && elf_next_note(elf, &at, notes.offset + notes.size, &note);)
		if (note.type == NT_STAPSDT && !strcmp(note.owner, "stapsdt"))
			error = try_note(search, &note);
	return error;
}

int probe_sites_each(const struct spec *spec, const struct probed_file *file, probe_site_fn *visit,
		     void *context)
{
	struct search search = { spec, file, visit, context, { spec->detail } };
	bool is_usdt = spec->kind == SPEC_USDT;
	u64 offset;
	int error;

	if (!is_usdt && parse_number(spec->detail, &offset))
		return add_site(&search, elf_address_of(&file->code, offset, PF_X), 0, NULL);
	error = is_usdt ? find_notes(&search) : find_functions(&search);
	if (error || search.count)
		return error;
	if (search.suggestion.best[0])
		return spec_unknown(spec, spec->detail, is_usdt ? "probe" : "function",
				    &search.suggestion);
	return refuse(&search,
		      is_usdt ? "it has no such probe: 'readelf -n' lists them\n" ON_THE_HOST :
				"it has no such function\n" ON_THE_HOST);
}

/* Stripping changes the file's header, and may cut off what follows the code. */
void probe_fingerprint(const struct elf_image *elf, u64 offset, struct buf *text)
{
	size_t size = 0;

	elf_build_id_text(elf, text);
	if (text->length)
		return;
	while (size < FINGERPRINT_BYTES && elf_address_of(elf, offset + size, PF_X) != NEVER)
		size++;
	buf_printf(text, "%08x", crc32c(elf->bytes + min(offset, elf->size), size));
}
