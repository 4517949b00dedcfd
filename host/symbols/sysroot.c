// SPDX-License-Identifier: MIT
#include "host/symbols/sysroot.h"

#include <glob.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "host/symbols/index.h"
#include "host/symbols/settings.h"

/* The real path of the device's @path on the host. NULL if there is none inside the root. */
static char *below_root(const char *path)
{
	const char *root = symbol_settings.sysroot ?: "/";
	size_t length = strcmp(root, "/") ? strlen(root) : 0;
	g_autofree char *joined = g_build_filename(root, path, NULL);
	char *real;

	/* This machine's own files stand in only where the user has named no others. */
	if (symbol_settings.folders && !symbol_settings.sysroot)
		return NULL;
	real = realpath(joined, NULL);
	if (real && (strncmp(real, root, length) || real[length] != '/'))
		g_clear_pointer(&real, free);
	return real;
}

struct binary *sysroot_open(struct image *image, const char *format, ...)
{
	g_autofree char *path = NULL, *real = NULL;
	struct binary *binary;
	va_list arguments;

	va_start(arguments, format);
	path = g_strdup_vprintf(format, arguments);
	va_end(arguments);
	real = below_root(path);
	binary = real ? binary_open(real) : NULL;
	if (real && !binary && g_file_test(real, G_FILE_TEST_IS_REGULAR))
		image_pass_over(image, real,
				access(real, R_OK) ? "may not be read: change its permissions" :
						     "is no ELF file that libelf can read");
	return binary;
}

GPtrArray *sysroot_jit_maps(bool local)
{
	/* Another machine's processes wrote nothing here. */
	g_autofree char *folder = local ? below_root("/tmp") : NULL;
	GPtrArray *paths = g_ptr_array_new();
	glob_t found;

	for (const GSList *path = index_jit_maps(); path; path = path->next)
		g_ptr_array_add(paths, path->data);
	if (g_strcmp0(folder, "/tmp") || glob("/tmp/" JIT_MAP_PATTERN, 0, NULL, &found))
		return paths;
	for (size_t i = 0; i < found.gl_pathc; i++)
		if (!g_file_test(found.gl_pathv[i], G_FILE_TEST_IS_SYMLINK))
			g_ptr_array_add(paths, g_strdup(found.gl_pathv[i]));
	globfree(&found);
	return paths;
}
