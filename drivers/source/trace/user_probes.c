// SPDX-License-Identifier: MIT
/* uprobe:, uretprobe: and usdt:, with the terms that 'mote-host probe' gives them. */
#include <fcntl.h>
#include <strings.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include "core/lib/message.h"
#include "core/lib/scan.h"
#include "core/probe/probe_arguments.h"
#include "core/probe/probe_sites.h"
#include "drivers/kernel/file.h"
#include "drivers/plan.h"
#include "drivers/source/perf/kinds.h"
#include "drivers/source/perf/resolve.h"
#include "drivers/source/trace/probes.h"

#define SEMAPHORE_FORMAT "/sys/bus/event_source/devices/uprobe/format/ref_ctr_offset"
#define SEMAPHORE_SHIFT	 32

struct request {
	const struct spec *spec;
	const char *path; /* it lasts */
	struct probed_file file;
	const char *build, *arguments;
	u64 semaphore;
};

static int read_terms(struct request *request)
{
	const struct spec *spec = request->spec;

	for (const struct spec_term *term = spec->terms; term < spec->terms + spec->nr_terms;
	     term++) {
		if (!strcmp(term->key, "build") && term->value)
			request->build = term->value;
		else if (!strcmp(term->key, "args"))
			request->arguments = term->value ?: "";
		else if (strcmp(term->key, "semaphore") != 0)
			return terms_refuse(spec, term, NULL);
		else if (terms_number(spec, term, &request->semaphore))
			return -EMISUSE;
	}
	return 0;
}

static int set_arguments(struct event *event, const char *text)
{
	struct probe_argument argument;
	const char *at = text;
	u64 mask = 0;

	while (probe_argument_next(&at, arch_kernel(), &argument))
		mask |= argument.bit == ARCH_NONE ? 0 : BIT(argument.bit);
	if (*at || mask & ~arch_kernel()->mask)
		return misuse("bad arguments '%s'\ngive them as 'mote-host probe' has", text);
	event->attr.sample_regs_intr = mask;
	if (!mask)
		event->attr.sample_type &= ~PERF_SAMPLE_REGS_INTR;
	event->arguments = plan_keep(text, strlen(text));
	return event->arguments ? 0 : -ENOSPC;
}

/* The kernel counts the probes in it, so that the program prepares their arguments only then. */
static int set_semaphore(struct event *event, const struct elf_image *elf, u64 offset)
{
	if (offset > UINT32_MAX || offset % sizeof(u16) ||
	    elf_address_of(elf, offset, PF_W) == NEVER)
		return misuse("the semaphore of '%s' is not in the file's data\n"
			      "give it as 'mote-host probe' has",
			      event->name);
	if (access(SEMAPHORE_FORMAT, F_OK))
		return fail(ENOTSUP,
			    "'%s' has a semaphore, which this kernel cannot raise\n"
			    "that needs Linux 4.20",
			    event->name);
	event->attr.config |= offset << SEMAPHORE_SHIFT;
	return 0;
}

static int add_site(void *context, const struct probe_site *site)
{
	const struct request *request = context;
	const char *arguments = site->arguments ?: request->arguments;
	u64 semaphore = site->semaphore ?: request->semaphore;
	struct event *event = NULL;
	int error = probe_new_event(request->spec, &event);

	if (!event)
		return error;
	event->attr.config1 = (uintptr_t)request->path;
	event->attr.config2 = site->offset;
	if (arguments)
		error = set_arguments(event, arguments);
	if (!error && semaphore)
		error = set_semaphore(event, &request->file.code, semaphore);
	return error ?: probe_check_place(event, request->spec);
}

/* x86 alone probes its 32-bit programs. Elsewhere the kernel would fail without a word. */
static bool is_for_this_kernel(const struct elf_image *elf)
{
	const struct arch_abi *kernel = arch_kernel();

	return elf->machine == kernel->elf_machine ||
	       (elf->machine == EM_386 && kernel->elf_machine == EM_X86_64);
}

static int add_in_elf(struct request *request, u64 offset)
{
	const struct elf_image *elf = &request->file.code;
	BUF(build, FINGERPRINT_MAX);

	request->file.symbols = *elf;
	request->file.abi = arch_kernel();
	probe_fingerprint(elf, offset, &build);
	if (request->build && strcasecmp(request->build, build.text) != 0)
		return fail(ESTALE,
			    "'%s' is another build than the probe was made for\n"
			    "run 'mote-host probe' on a copy of this one, which is %s",
			    request->path, build.text);
	if (!is_for_this_kernel(elf))
		return fail(ENOEXEC,
			    "cannot probe '%s': this kernel probes only %s code\n"
			    "sample it with 'mote record'",
			    request->path, arch_kernel()->name);
	if (!request->build && offset != NEVER &&
	    probe_may_be_thumb(&request->file, elf_address_of(elf, offset, PF_X)))
		say("'%s' does not tell whether this is Thumb code, which a probe would crash\n"
		    "'mote-host probe' checks that in an unstripped copy",
		    request->path);
	return probe_sites_each(request->spec, &request->file, add_site, request);
}

static int add_in_file(struct request *request, const void *bytes, size_t size)
{
	const struct spec *spec = request->spec;
	u64 offset = NEVER;

	if (spec->kind != SPEC_USDT && parse_number(spec->detail, &offset) && offset >= size)
		return spec_error(spec, spec->detail,
				  "the offset must be a number of bytes within the file");
	if (elf_image_init(&request->file.code, bytes, size))
		return add_in_elf(request, offset);
	if (offset == NEVER || request->build)
		return fail(ENOEXEC,
			    "cannot probe '%s': it is no ELF file\ngive a program or a library",
			    request->path);
	return add_site(request, &(struct probe_site){ offset });
}

int user_probe_add_events(const struct spec *spec)
{
	struct request request = { spec, plan_keep(spec->name, strlen(spec->name)) };
	int error = request.path ? read_terms(&request) : -ENOSPC, fd;
	void *bytes = MAP_FAILED;
	struct stat status;

	if (error)
		return error;
	fd = file_open(O_RDONLY | O_NONBLOCK, "%s", spec->name);
	if (fd < 0)
		return fail(-fd, "cannot probe '%s': %m", spec->name);
	if (!fstat(fd, &status))
		bytes = mmap(NULL, status.st_size, PROT_READ, MAP_PRIVATE, fd, 0);
	error = errno;
	close(fd);
	if (bytes == MAP_FAILED)
		return fail(error, "cannot map '%s' to probe it: %m\ngive a program or a library",
			    spec->name);
	error = add_in_file(&request, bytes, status.st_size);
	munmap(bytes, status.st_size);
	return error;
}
