// SPDX-License-Identifier: MIT
#include "host/unwind/step.h"

#include "host/symbols/keep.h"
#include "host/unwind/cfi.h"
#include "host/unwind/exidx.h"

#define VDSO_FRAME_MAX 128

/* The C libraries' start-up code is partly assembly that has no tables. */
static bool is_entry(const struct frame *frame)
{
	static const char *const names[] = {
		"main",
		"_start",
		"__libc_start_main",
		"libc_start_main_stage2",
		"start_thread",
		"__clone",
		"clone",
		"__clone3",
		"clone3",
		NULL,
	};

	while (frame->inlined_into)
		frame = frame->inlined_into;
	return g_strv_contains(names, frame->function);
}

/* .ARM.exidx describes a function's body, and is wrong before it has made its frame. */
static bool is_first_instruction(const struct frame *frame)
{
	return frame->named && !frame->offset;
}

static void work_out(struct step *step, struct image *image, u64 offset,
		     const struct walker *walker)
{
	/* A call that never returns may be the last instruction of its function. */
	u64 back = !walker->interrupted, address;

	if (image_address(image, offset - back, &address) && image->debug &&
	    image->debug->machine == walker->abi->elf_machine) {
		struct bytes code = binary_bytes(image->code ?: image->debug, address + back);

		step->signal = arch_signal_frame(walker->abi, code.at, code.size);
		if (!step->signal)
			step->rules = cfi_find(image, walker->abi, address);
		if (!step->signal && !step->rules)
			step->exidx = exidx_find(image->code, address);
	}
	step->frame = image_frame(image, step->signal ? offset : offset - back);
	step->is_entry = is_entry(step->frame);
	step->is_stub = !step->rules && walker->abi->lr != ARCH_NONE && walker->interrupted &&
			(g_str_equal(step->frame->function, ".plt") ||
			 is_first_instruction(step->frame));
	if (step->is_stub)
		step->exidx = (struct bytes){ 0 };
}

const struct step *step_at(struct image *image, u64 offset, const struct walker *walker)
{
	struct step step = {
		.key = offset << 2 | (walker->abi->word_size == sizeof(u32)) << 1 |
		       walker->interrupted,
	};
	struct step *kept;

	if (!image->steps)
		image->steps = number_table_new(NULL);
	kept = g_hash_table_lookup(image->steps, &step.key);
	if (!kept) {
		work_out(&step, image, offset, walker);
		kept = keep(&step, sizeof(step));
		g_hash_table_add(image->steps, kept);
	}
	return kept;
}

static bool leave_signal(const struct arch_signal_frame *frame, struct walker *walker)
{
	const struct arch_abi *abi = walker->abi;
	u64 saved = walker->registers[abi->sp] + frame->offset;

	for (int bit = 0; bit < abi->nr_registers; bit++) {
		int word = frame->words ? frame->words[bit] : bit;

		if (word != ARCH_NONE && !walker_read(walker, saved + (u64)word * abi->word_size,
						      &walker->registers[bit]))
			return false;
	}
	walker->interrupted = true;
	return true;
}

/*
 * The C functions of the 32-bit x86 vDSO have no tables, but small frames with frame pointers.
 * Where there is no such frame yet, the return address is on top of the stack.
 */
static bool leave_vdso(struct walker *walker)
{
	const struct arch_abi *abi = walker->abi;
	u64 *registers = walker->registers, top = registers[abi->sp];

	if (registers[abi->fp] - top < VDSO_FRAME_MAX) {
		top = registers[abi->fp] + abi->word_size;
		if (!walker_read(walker, registers[abi->fp], &registers[abi->fp]))
			return false;
	}
	registers[abi->sp] = top + abi->word_size;
	walker->interrupted = false;
	return walker_read(walker, top, &registers[abi->ip]);
}

bool step_take(const struct step *step, struct walker *walker)
{
	const struct image *image = image_of(step->frame->object);

	if (step->signal)
		return step->signal->abi == walker->abi && leave_signal(step->signal, walker);
	if (step->rules)
		return cfi_step(step->rules, walker);
	if (step->exidx.size)
		return exidx_step(step->exidx, walker);
	if (step->is_stub && walker->abi->lr != ARCH_NONE) {
		walker->registers[walker->abi->ip] = walker->registers[walker->abi->lr];
		walker->interrupted = false;
		return true;
	}
	if (image->object.kind == OBJECT_VDSO && image->code && walker->abi->lr == ARCH_NONE)
		return leave_vdso(walker);
	walker->failure = image->code || image->object.kind == OBJECT_ANONYMOUS ? STACK_NO_TABLES :
										  STACK_NO_FILE;
	return false;
}
