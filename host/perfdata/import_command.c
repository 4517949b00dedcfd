// SPDX-License-Identifier: MIT
/* mote-host import */
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "core/lib/message.h"
#include "host/perfdata/import.h"
#include "host/registry.h"
#include "host/session/outfile.h"

static const char *output;

static const struct option_entry options[] = {
	OPTION(STRING, "o", "output", "FILE", &output, "the recording to write, or -"),
	OPTION_END,
};

static int import_from(FILE *in, const char *name, char **inputs)
{
	struct import_totals totals;
	struct stat status;
	FILE *out;
	int error;

	if (!fstat(fileno(in), &status) && S_ISDIR(status.st_mode))
		return fail(EISDIR,
			    "%s is a directory, as 'perf record --threads' and '--kcore' write\n"
			    "make one file of it with 'perf inject -i DIRECTORY -o FILE'",
			    name);
	/* Like perf's file and a device's ring, it may hold other people's stacks. */
	umask(S_IRWXG | S_IRWXO);
	out = outfile_open_recording(output, inputs);
	if (!out)
		return -EIO;
	error = outfile_close(out, perfdata_import(in, name, out, &totals));
	if (!error)
		say("imported %llu records, %llu samples, into %llu bytes", totals.records,
		    totals.samples, totals.bytes);
	return error;
}

static int run(int argc, char **argv)
{
	FILE *in;
	int error;

	if (argc != 1)
		return misuse("import takes one perf.data file, or - for standard input");
	if (!output || (!strcmp(output, "-") && isatty(STDOUT_FILENO)))
		return misuse("import needs a file to write to: give -o FILE");
	if (!strcmp(argv[0], "-"))
		return import_from(stdin, "standard input", argv);

	in = fopen(argv[0], "re");
	if (!in)
		return fail(errno, "cannot open %s: %m", argv[0]);
	error = import_from(in, argv[0], argv);
	fclose(in);
	return error;
}

static const struct command import_command = {
	.name = "import",
	.usage = "PERF.DATA",
	.summary = "make a recording of a perf.data file, without losing anything",
	.options = OPTION_TABLES(options),
	.run = run,
};
HOST_COMMAND(import_command);
