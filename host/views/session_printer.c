// SPDX-License-Identifier: MIT
#include "host/views/session_printer.h"

#include <stdio.h>

#include "core/text/syscall_table.h"

static const char *task_name(void *context, u32 pid, u32 tid)
{
	const struct session_printer *self = context;
	const struct task *task = session_task(self->session, pid, tid);

	return task->named ? task->comm : NULL;
}

static void put_function(void *context, struct buf *line, u64 address)
{
	const struct session_printer *self = context;

	buf_puts(line, session_kernel_function(self->session, address));
}

static const char *signature(void *context, const struct call *call)
{
	const struct session_printer *self = context;
	g_autofree char *name = g_strconcat(SIGNATURE_FILE, call->name, NULL);

	return (const char *)session_file(self->session, name).at;
}

static void print_stack(void *context, struct printer *printer, const struct record *sample)
{
	const struct session_printer *self = context;
	const struct stack *stack;

	if (!sample->sample.chain.nr && !sample->sample.stack.size)
		return;
	stack = occurrence_exact_stack(self->current);
	for (unsigned int i = 0; i < min(stack->depth, self->max_stack); i++) {
		const struct frame *frame = stack->frames[i];
		struct buf *line = frame_begin(printer);

		if (frame->named)
			buf_printf(line, "%s (%s)", frame->function, frame->object->name);
		else
			text_unnamed_frame(line, frame->object->name, frame->address);
		line_end(printer);
	}
}

static void write_line(void *context, const char *text, size_t size)
{
	fwrite(text, 1, size, stdout);
}

static const struct printer_ops ops = {
	.task_name = task_name,
	.kernel_function = put_function,
	.signature = signature,
	.print_stack = print_stack,
	.write = write_line,
};

void session_printer_init(struct session_printer *self, struct session *session)
{
	*self = (struct session_printer){
		.printer = { .ops = &ops, .context = self },
		.session = session,
		.max_stack = STACK_DEPTH_MAX,
	};
}
