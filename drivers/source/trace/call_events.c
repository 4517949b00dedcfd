// SPDX-License-Identifier: MIT
/*
 * System calls come from the two raw_syscalls tracepoints, which every ABI passes through. The
 * syscalls:* events miss 32-bit tasks and may be absent, so they only lend their argument names.
 */
#include <string.h>

#include "core/recorder/emit.h"
#include "drivers/kernel/tracefs/tracefs.h"
#include "drivers/plan.h"
#include "drivers/source/perf/perf.h"
#include "drivers/source/trace/call_events.h"

#define FILTER_MAX    (2 * KIB)
#define NAME_MAX_SIZE 64
#define SIGNATURE_MAX 112
#define FORMAT_FIELDS 16

struct signature {
	char text[SIGNATURE_MAX];
	bool looked_up, found;
};

static struct calls calls;
static struct signature signatures[ARRAY_SIZE(calls.all)];

struct calls *kernel_calls(void)
{
	if (!calls.table)
		calls_init(&calls, arch_kernel());
	return &calls;
}

static void add_term(struct buf *filter, const struct call *call, bool is_32_bit)
{
	s32 number = syscall_number_at(calls.table, call - calls.all - 1, is_32_bit);
	const struct call *namesake = calls_find(&calls, number, !is_32_bit);
	bool by_exclusion = calls.all[0].selected;

	if (number == SYSCALL_NONE || call->selected == by_exclusion)
		return;
	if (!by_exclusion)
		buf_printf(filter, "%sid==%d", filter->length ? "||" : "", number);
	else if (!calls.kernel->compat || !namesake->name || !namesake->selected)
		buf_printf(filter, "%sid!=%d", filter->length ? "&&" : "", number);
}

/*
 * The kernel's filter sees a call's number but not its ABI, so it passes every number that is
 * wanted in either. The source drops the rest, as it does all of a selection that is too long.
 */
static const char *make_filter(void)
{
	static char storage[FILTER_MAX];
	struct buf filter = buf_init(storage, sizeof(storage));

	for_each_call(call, &calls) {
		if (!call->name)
			continue;
		add_term(&filter, call, calls.kernel->word_size == sizeof(u32));
		if (calls.kernel->compat)
			add_term(&filter, call, true);
	}
	return filter.length && !buf_full(&filter) ? filter.text : NULL;
}

int syscalls_add_events(void)
{
	const struct arch_abi *kernel = kernel_calls()->kernel;
	const char *filter = make_filter();
	struct event *enter = &plan.events[plan.nr_events], *exit = enter + 1;
	int error = perf_add_events(CALL_ENTER_EVENT "," CALL_EXIT_EVENT);

	if (error)
		return error;
	for (struct event *event = enter; event <= exit; event++) {
		event->filter = filter;
		event->own |= EVENT_OWN_PERIOD | EVENT_OWN_FIELDS;
		if (kernel->compat) {
			event->attr.sample_type |= PERF_SAMPLE_REGS_USER;
			event->attr.sample_regs_user = BIT(calls.table->steady_register);
		}
	}
	/* A call's line is printed at its exit, where the stack is the same. */
	enter->own |= EVENT_OWN_STACK;
	exit->attr.exclude_callchain_kernel = true;
	return 0;
}

static int parse_format(const char *name, struct tracepoint *format, struct tracepoint_store *store)
{
	BUF(event, NAME_MAX_SIZE);

	buf_printf(&event, CALL_OWN_EVENT "%s", name);
	return tracefs_parse_format(event.text, format, store);
}

const char *syscall_function(const char *name)
{
	static const char renamed[] = "stat\0newstat\0lstat\0newlstat\0fstat\0newfstat\0"
				      "uname\0newuname\0sendfile\0sendfile64\0umount2\0umount\0"
				      "mmap2\0mmap_pgoff\0_llseek\0llseek\0_newselect\0select\0"
				      "ugetrlimit\0getrlimit\0futex_time64\0futex\0"
				      "clock_gettime64\0clock_gettime\0ppoll_time64\0ppoll\0"
				      "clock_nanosleep_time64\0clock_nanosleep\0";

	for (const char *call = renamed, *function; *call; call = function + strlen(function) + 1) {
		function = call + strlen(call) + 1;
		if (!strcmp(call, name))
			return function;
	}
	return name;
}

const char *syscall_signature(const struct call *call)
{
	struct signature *signature = &signatures[call - calls.all];
	struct tracepoint_field fields[FORMAT_FIELDS];
	char names[FORMAT_FIELDS * NAME_MAX_SIZE];
	struct tracepoint_store store = { fields, names, ARRAY_SIZE(fields), sizeof(names), 0, 0 };
	struct tracepoint format;

	if (!signature->looked_up && !parse_format(syscall_function(call->name), &format, &store)) {
		struct buf text = buf_init(signature->text, sizeof(signature->text));

		call_signature(&text, &format);
		signature->found = !buf_full(&text);
	}
	signature->looked_up = true;
	return signature->found ? signature->text : NULL;
}

void signature_describe(struct recorder *recorder, const struct call *call)
{
	const char *signature;

	if (!call->name ||
	    !described_add(&recorder->described, SUBJECT_SIGNATURE, call - calls.all))
		return;
	signature = syscall_signature(call);
	if (signature) {
		BUF(name, NAME_MAX_SIZE);
		/* With its NUL, so that the file of a call without arguments is not empty. */
		size_t size = strlen(signature) + 1;

		buf_printf(&name, SIGNATURE_FILE "%s", call->name);
		emit_file(recorder, name.text, 0, size, signature, size);
	}
}
