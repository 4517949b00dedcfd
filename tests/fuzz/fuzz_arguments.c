// SPDX-License-Identifier: MIT
/*
 * A system call with a NOTE_ARGUMENT. The input is the call's index, its arguments, the note's two
 * numbers and its data. Whatever they are, the call prints as harmless text.
 */
#include <assert.h>
#include <string.h>

#include "core/text/syscall_table.h"

struct input {
	u64 call, arguments[CALL_ARGUMENTS];
	u64 a, b;
};

int LLVMFuzzerTestOneInput(const u8 *data, size_t size)
{
	static struct calls calls;
	static struct open_call open;
	struct note_storage storage;
	struct record note;
	struct input input;
	BUF(line, TEXT_LINE_MAX);

	if (size < sizeof(input))
		return 0;
	if (!calls.table)
		calls_init(&calls, &arch_arm64);
	memcpy(&input, data, sizeof(input));
	open = (struct open_call){ .call = &calls.all[input.call % calls.table->nr_calls],
				   .entered = true };
	memcpy(open.arguments, input.arguments, sizeof(open.arguments));
	note_build(&note, &storage, NOTE_ARGUMENT, 1, input.a & BIT(ARGUMENT_KIND_SHIFT),
		   input.b & 1 ? 0 : open.arguments[1], data + sizeof(input), size - sizeof(input));
	assert(copies_add(&calls.copies, &open, &note));
	text_call_arguments(&line, &calls, &open, input.b & 2 ? "dfd:i filename:x flags:x " : NULL,
			    input.b & 4);
	assert(!strpbrk(line.text, "\033\r\n"));
	return 0;
}
