// SPDX-License-Identifier: MIT
#include "drivers/source/trace/argument_probes.h"

#include <fcntl.h>
#include <signal.h>
#include <unistd.h>

#include "arch/arch.h"
#include "core/lib/message.h"
#include "core/lib/scan.h"
#include "drivers/kernel/tracefs/tracefs.h"

#define GROUP	       "mote_"
#define DEFINITION_MAX 256

/*
 * A definition is its kind, its function and its fields. In those, #N is the register of argument
 * N, from 0, and W the size of a pointer. struct filename starts with a pointer to its text, and
 * until Linux 7.0 the program's pointer followed. A field that is wrong for a kernel matches no
 * argument.
 */
#define RETURNED_NAME(pointer) "path=" pointer " __path_val=+0(+0($retval)):string error=$retval\0"
#define PASSED_NAME(n)	       "path=+W(#" #n ") __path_val=+0(+0(#" #n ")):string\0"
#define ADDRESS(pointer, size, data) \
	"pointer=" pointer ":x64 size=" size ":s32 data=+0(" data "):x64[14]\0"

/* The compiler may move the body of getname_flags() into a part, which others then call directly.
 */
static const char returns_of_names[] =
	"r64\0do_getname\0" RETURNED_NAME("$arg1") "r64\0getname_flags.part.0\0" RETURNED_NAME(
		"+W($retval)") "r64\0getname_flags\0" RETURNED_NAME("+W($retval)");

/* For a kernel without return probes. The last sees every name, but only as its call ends. */
static const char users_of_names[] =
	"p\0do_filp_open\0" PASSED_NAME(1) "p\0putname\0" PASSED_NAME(0);

static const char users_of_addresses[] =
	"p\0security_socket_connect\0" ADDRESS("\\0", "#2", "#1") "p\0security_socket_bind\0" ADDRESS(
		"\\0", "#2",
		"#1") "p\0security_socket_sendmsg\0" ADDRESS("\\0", "+W(#1)",
							     "+0(#1)") "p\0move_addr_to_user\0" ADDRESS("#2",
													"#1",
													"#0");

/* Truncating the file would remove everybody's probes. */
static int tell_kernel(const struct buf *line)
{
	int fd = file_open(O_WRONLY | O_APPEND, TRACEFS("kprobe_events")), error;

	if (fd < 0)
		return fd;
	error = write_all(fd, line->text, line->length);
	close(fd);
	return error;
}

static void add_register(struct buf *line, const struct arch_abi *kernel, unsigned int argument)
{
	const char *names = kernel->register_names;
	size_t length = 0;

	if (kernel->probes_by_number) {
		buf_printf(line, "%%r%d", kernel->arguments[argument]);
		return;
	}
	for (int bit = 0; bit <= kernel->arguments[argument]; bit++)
		length = scan_word(&names);
	buf_printf(line, "%%%.*s", (int)length, names - length);
}

static const char *next(const char *text)
{
	return text + strlen(text) + 1;
}

static int define_at(const char *probe, const char *definition, const char *offset)
{
	const struct arch_abi *kernel = arch_kernel();
	const char *function = next(definition);
	BUF(line, DEFINITION_MAX);

	buf_printf(&line, "%s:" GROUP "%d/%s %s%s ", definition, getpid(), probe, function, offset);
	for (const char *at = next(function); *at; at++) {
		if (*at == '#')
			add_register(&line, kernel, *++at - '0');
		else
			buf_putc(&line, *at == 'W' ? '0' + kernel->word_size : *at);
	}
	return tell_kernel(&line);
}

/* Defines the first that the kernel takes, or @all that it does. Returns 0 if the first is among
 * all. */
static int define(const char *probe, const char *definitions, bool all)
{
	int error = 0;

	for (const char *at = definitions; *at; at = next(next(next(at)))) {
		error = define_at(probe, at, "");
		/* ftrace may own a function's first instruction and not share it, as on RISC-V. */
		if (error == -EINVAL && *at == 'p')
			error = define_at(probe, at, "+4");
		if (all ? error && at == definitions : !error)
			return error;
	}
	return all ? 0 : error;
}

int argument_probe_define(const char *probe, struct buf *event)
{
	int error;

	buf_printf(event, GROUP "%d:%s", getpid(), probe);
	if (!strcmp(probe, ADDRESS_PROBE))
		return define(probe, users_of_addresses, true);
	error = define(probe, returns_of_names, false);
	return error ? define(probe, users_of_names, true) : 0;
}

/* The kernel refuses to remove a probe that is in use, as by a mote in another pid namespace. */
static int remove_if_over(void *has_removed, const char *definition)
{
	const char *name = strchr(definition, ':'), *cursor = name;
	BUF(line, DEFINITION_MAX);
	u64 pid;

	if (!name || !scan_literal(&cursor, ":" GROUP) || !scan_number(&cursor, 10, &pid) ||
	    ((pid_t)pid != getpid() && (!kill(pid, 0) || errno != ESRCH)))
		return 0;
	buf_printf(&line, "-%.*s", (int)strcspn(name, " "), name);
	*(bool *)has_removed |= !tell_kernel(&line);
	return 0;
}

void argument_probes_remove(void)
{
	bool has_removed = true;

	/* A removal moves the later lines up, past the reader. */
	while (has_removed) {
		has_removed = false;
		file_each_line(remove_if_over, &has_removed, TRACEFS("kprobe_events"));
	}
}

int argument_probe_try(const char *probe)
{
	BUF(event, DEFINITION_MAX);
	int error = tracefs_find();

	if (error)
		return error;
	error = argument_probe_define(probe, &event);
	argument_probes_remove();
	return error;
}
