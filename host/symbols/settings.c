// SPDX-License-Identifier: MIT
#include "host/symbols/settings.h"

#include <stdlib.h>
#include <unistd.h>

#include "core/lib/message.h"
#include "host/symbols/kernel_frames.h"

struct symbol_settings symbol_settings;

static int set_sysroot(const char *path)
{
	free(symbol_settings.sysroot);
	symbol_settings.sysroot = realpath(path, NULL);
	if (!symbol_settings.sysroot)
		return fail(errno, "cannot use --sysroot '%s': %m", path);
	if (!g_file_test(path, G_FILE_TEST_IS_DIR))
		return fail(ENOTDIR,
			    "cannot use --sysroot '%s': %m\ngive a single file to --symbols", path);
	return 0;
}

static int add_folder(const char *path)
{
	char *folder = realpath(path, NULL);

	if (!folder)
		return fail(errno, "cannot use --symbols '%s': %m", path);
	if (!symbol_settings.folders)
		symbol_settings.folders = g_ptr_array_new();
	g_ptr_array_add(symbol_settings.folders, folder);
	return 0;
}

/* clang-format off */
const struct option_entry symbol_options[] = {
	OPTION(CALL, "", "sysroot", "DIR", set_sysroot, "the device's root file system"),
	OPTION(CALL, "", "symbols", "DIR", add_folder, "search DIR for files by build id; may repeat"),
	OPTION(CALL, "", "vmlinux", "FILE", kernel_use_vmlinux, "the device's kernel, with symbols"),
	OPTION(CALL, "", "kallsyms", "FILE", kernel_use_kallsyms, "a copy of the device's /proc/kallsyms, or System.map"),
	OPTION(FLAG, "", "no-inline", "", &symbol_settings.no_inline, "leave out inlined functions"),
	OPTION(FLAG, "", "no-demangle", "", &symbol_settings.no_demangle, "show C++ and Rust names as the linker does"),
	OPTION_END,
};
/* clang-format on */
