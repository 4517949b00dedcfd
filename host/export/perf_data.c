// SPDX-License-Identifier: MIT
/* perf.data: an import gives back the file that it was made of, and all else is translated. */
#include "host/export/export.h"
#include "host/perfdata/features.h"
#include "host/perfdata/import.h"
#include "host/perfdata/translate.h"

static int write_perf(struct session *session, FILE *out)
{
	if (!session_info(session, INFO_IMPORTED) || filters_given())
		return perfdata_translate(session, out);
	session_warn(session);
	return perfdata_restore(session, out);
}

static const struct export_format perf_format = {
	.name = "perf",
	.suffix = ".data",
	.write = write_perf,
};
EXPORT_FORMAT(perf_format);
