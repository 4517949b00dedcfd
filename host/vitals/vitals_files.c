// SPDX-License-Identifier: MIT
#include "host/vitals/vitals_files.h"

#include "core/lib/message.h"
#include "host/input/piece_files.h"
#include "host/session/selection.h"

static int take_session(void *context, struct session *session)
{
	struct vitals_file *file = context;
	const struct tag_set *tags = session_tags(session);
	int error;

	if (!session_is_dated(session)) {
		say("%s: left out, as the device did not know the date", session->name);
		return 0;
	}
	file->hostname = session_info(session, "hostname") ?: file->hostname;
	error = series_read(file->all, session);
	while (file->tags->len < file->all->subjects->len)
		g_ptr_array_add(file->tags, (void *)tags);
	return error;
}

static void file_clear(void *file)
{
	series_free(((struct vitals_file *)file)->all);
	g_ptr_array_unref(((struct vitals_file *)file)->tags);
}

int vitals_files_read(GArray **files, int argc, char **argv)
{
	g_autoptr(GPtrArray) groups = group_piece_files(argc, argv);
	bool has_readings = false;

	*files = g_array_new(false, false, sizeof(struct vitals_file));
	g_array_set_clear_func(*files, file_clear);
	if (!argc)
		return misuse("no recording is named\ngive its path, or - for standard input");
	for (u32 i = 0; i < groups->len; i++) {
		char **paths = groups->pdata[i];
		struct vitals_file file = { paths[0], .all = series_new(),
					    .tags = g_ptr_array_new() };
		int error = sessions_each(paths, take_session, &file);

		g_array_append_val(*files, file);
		if (error)
			return error;
		has_readings |= file.all->readings->len > 0;
		if (!file.all->readings->len && groups->len > 1)
			say("%s: it has no vitals with a date", paths[0]);
	}
	if (!has_readings)
		return fail(ENODATA, "there are no vitals with a date to export\n"
				     "record with --vitals TIME, on a device whose clock gets set");
	return 0;
}
