// SPDX-License-Identifier: MIT
/* mote-host probe: finds functions and USDT probes here, for a device whose file is stripped. */
#include <glib.h>
#include <stdio.h>

#include "core/lib/message.h"
#include "core/probe/probe_sites.h"
#include "host/registry.h"

static const char *elf_path, *debug_path, *sysroot = "";

struct resolving {
	const struct spec *spec;
	struct probed_file file;
	GString *events;
};

static bool has_term(const struct spec *spec, const char *key)
{
	for (unsigned int i = 0; i < spec->nr_terms; i++)
		if (g_str_equal(spec->terms[i].key, key))
			return true;
	return false;
}

/* What the user has added to the event goes on to the device. */
static void append_rest(GString *events, const struct spec *spec)
{
	for (const struct spec_term *term = spec->terms; term < spec->terms + spec->nr_terms;
	     term++) {
		const char *quote = term->value && strpbrk(term->value, ",/") ? "'" : "";

		g_string_append_printf(events, ",%s", term->key);
		if (term->value)
			g_string_append_printf(events, "=%s%s%s", quote, term->value, quote);
	}
	g_string_append_c(events, '/');
	for (unsigned int i = 0; SPEC_MODIFIERS[i]; i++)
		if (spec->modifiers & 1u << i)
			g_string_append_c(events, SPEC_MODIFIERS[i]);
}

static int append_site(void *context, const struct probe_site *site)
{
	const struct resolving *resolving = context;
	const struct spec *spec = resolving->spec;
	const struct probed_file *file = &resolving->file;
	bool is_return = spec->kind == SPEC_URETPROBE;
	GString *events = resolving->events;
	size_t start = events->len;
	BUF(build, FINGERPRINT_MAX);

	/* The device trusts an event that names its build. A USDT probe's NOP has been checked. */
	if (!site->arguments &&
	    probe_may_be_thumb(file, elf_address_of(&file->code, site->offset, PF_X)))
		return fail(ENOEXEC,
			    "this copy of '%s' does not tell whether %s is Thumb code\n"
			    "give an unstripped one with --elf",
			    spec->name, spec->detail);
	probe_fingerprint(&file->code, site->offset, &build);
	g_string_append_printf(events, "%s%s:%s:0x%llx/build=%s", start ? "," : "",
			       is_return ? "uretprobe" : "uprobe", spec->name, site->offset,
			       build.text);
	if (site->semaphore)
		g_string_append_printf(events, ",semaphore=0x%llx", site->semaphore);
	if (site->arguments)
		g_string_append_printf(events, ",args=%s", site->arguments);
	if (!has_term(spec, "name"))
		g_string_append_printf(events, ",name=%s%s", spec->detail,
				       is_return ? ":return" : "");
	append_rest(events, spec);
	if (events->len - start > SPEC_MAX)
		return misuse("the event for %s would be longer than %d bytes\n"
			      "give it a short name, as in /name=encode/",
			      spec->detail, SPEC_MAX);
	return 0;
}

static int map_elf(const char *path, GMappedFile **mapped, struct elf_image *elf)
{
	g_autoptr(GError) error = NULL;

	if (!g_file_test(path, G_FILE_TEST_IS_REGULAR))
		return fail(
			ENOENT,
			"there is no file '%s' here\nname this machine's copy with --elf or --sysroot",
			path);
	*mapped = g_mapped_file_new(path, false, &error);
	if (!*mapped)
		return fail(EIO, "%s", error->message);
	if (!elf_image_init(elf, g_mapped_file_get_contents(*mapped),
			    g_mapped_file_get_length(*mapped)))
		return fail(ENOEXEC, "'%s' is no ELF file\ngive the unstripped program or library",
			    path);
	return 0;
}

static int check_files(struct probed_file *file, const char *path)
{
	BUF(code, FINGERPRINT_MAX);
	BUF(symbols, FINGERPRINT_MAX);
	struct elf_section section;

	file->abi = arch_of_elf(file->code.machine);
	if (!file->abi)
		return fail(ENOEXEC,
			    "'%s' is for a processor that mote does not know\n"
			    "give the device's own build",
			    path);
	for (u32 i = 0; elf_section(&file->code, i, &section); i++)
		if (section.flags & SHF_EXECINSTR && section.type == SHT_NOBITS)
			return fail(ENOEXEC,
				    "'%s' is a debug file, which has no code\n"
				    "give it with --debug-file, and the program itself with --elf",
				    path);
	elf_build_id_text(&file->code, &code);
	elf_build_id_text(&file->symbols, &symbols);
	if (debug_path && (!code.length || !g_str_equal(code.text, symbols.text)))
		return fail(ESTALE,
			    "'%s' does not have the build id of '%s'\n"
			    "give that build's debug file, or its unstripped program with --elf",
			    debug_path, path);
	return 0;
}

static int resolve(void *events, struct spec *spec)
{
	g_autofree char *path = elf_path ? g_strdup(elf_path) :
					   g_build_filename(sysroot, spec->name, NULL);
	g_autoptr(GMappedFile) code = NULL, symbols = NULL;
	struct resolving resolving = { spec, .events = events };

	if (!spec_is_user_probe(spec->kind) || spec->in_group)
		return spec_error(spec, spec->words,
				  "expected uprobe:, uretprobe: or usdt:, outside of a group");
	return map_elf(path, &code, &resolving.file.code) ?:
		       map_elf(debug_path ?: path, &symbols, &resolving.file.symbols) ?:
		       check_files(&resolving.file, path) ?:
		       probe_sites_each(spec, &resolving.file, append_site, &resolving);
}

static int run(int argc, char **argv)
{
	g_autoptr(GString) events = g_string_new(NULL);
	int error = argc ? 0 :
			   misuse("which probe?\ngive one such as uprobe:/usr/bin/camera:encode");

	for (int i = 0; !error && i < argc; i++)
		error = spec_each(argv[i], resolve, events);
	if (!error)
		puts(events->str);
	return error;
}

static const struct option_entry options[] = {
	OPTION(STRING, "", "elf", "FILE", &elf_path,
	       "this machine's unstripped copy of the device's file"),
	OPTION(STRING, "", "sysroot", "DIR", &sysroot,
	       "or the folder that has it under the device's path"),
	OPTION(STRING, "", "debug-file", "FILE", &debug_path,
	       "its symbols, if they are in a file of their own"),
	OPTION_END,
};

static const struct command probe_command = {
	.name = "probe",
	.usage = "EVENT...",
	.summary = "turn probes by name into events for a device whose files are stripped",
	.options = OPTION_TABLES(options),
	.run = run,
};
HOST_COMMAND(probe_command);
