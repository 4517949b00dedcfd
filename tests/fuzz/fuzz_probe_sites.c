// SPDX-License-Identifier: MIT
/* A program, which any user may have written, as the device reads it to find where to probe. */
#include <stdlib.h>

#include "core/probe/probe_arguments.h"
#include "core/probe/probe_sites.h"
#include "os/stderr.h"

#define EVENTS "uprobe:p:f,uretprobe:p:f,uprobe:p:f+8,uprobe:p:0x184,uprobe:p:g,usdt:p:a:b"

/* A site lies in the file, and the device can read back the arguments that it has written down. */
static int check_site(void *context, const struct probe_site *site)
{
	const struct probed_file *file = context;
	const char *at = site->arguments ?: "";
	struct probe_argument argument;
	BUF(build, FINGERPRINT_MAX);

	probe_fingerprint(&file->code, site->offset, &build);
	probe_may_be_thumb(file, elf_address_of(&file->code, site->offset, PF_X));
	while (probe_argument_next(&at, file->abi, &argument))
		;
	if (*at || site->offset >= file->code.size || site->semaphore >= file->code.size)
		abort();
	return 0;
}

static int find_sites(void *file, struct spec *spec)
{
	probe_sites_each(spec, file, check_site, file);
	return 0;
}

int LLVMFuzzerTestOneInput(const u8 *data, size_t size)
{
	struct probed_file file;

	messages.fd = -1;
	if (!elf_image_init(&file.code, data, size))
		return 0;
	file.symbols = file.code;
	file.abi = arch_of_elf(file.code.machine);
	if (file.abi)
		spec_each(EVENTS, find_sites, &file);
	return 0;
}
