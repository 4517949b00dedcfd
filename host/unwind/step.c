// SPDX-License-Identifier: MIT
#include "host/unwind/step.h"

#include <elf.h>
#include <string.h>

#include "arch/conventions.h"
#include "core/lib/byte_order.h"
#include "host/symbols/intern.h"
#include "host/unwind/cfi.h"
#include "host/unwind/exidx.h"

/* The linker of Go adds this to the names of its functions in assembly. */
#define GO_ASSEMBLY ".abi0"

static const struct {
	const char *name;
	enum role role;
} roles[] = {
	/* The C libraries' start-up code is partly assembly that has no tables. */
	{ "main", ROLE_ENTRY },
	{ "_start", ROLE_ENTRY },
	{ "__libc_start_main", ROLE_ENTRY },
	{ "libc_start_main_stage2", ROLE_ENTRY },
	{ "start_thread", ROLE_ENTRY },
	{ "__clone", ROLE_ENTRY },
	{ "clone", ROLE_ENTRY },
	{ "__clone3", ROLE_ENTRY },
	{ "clone3", ROLE_ENTRY },
	/* A goroutine's start, and the ways onto a thread's own stack that never return. */
	{ "runtime.goexit", ROLE_ROOT },
	{ "runtime.rt0_go", ROLE_ROOT },
	{ "runtime.mstart", ROLE_ROOT },
	{ "runtime.mcall", ROLE_ROOT },
	{ "runtime.morestack", ROLE_ROOT },
	{ "runtime.systemstack", ROLE_SWITCH },
	{ "runtime.asmcgocall", ROLE_SWITCH },
	{ "runtime.cgocallback", ROLE_SWITCH },
	{ "runtime.nanotime1", ROLE_SWITCH },
	{ "runtime.walltime", ROLE_SWITCH },
};

enum role role_of(const struct frame *frame)
{
	const char *function = frame_outermost(frame)->function;

	for (size_t i = 0; i < ARRAY_SIZE(roles); i++) {
		size_t length = strlen(roles[i].name);

		if (!strncmp(function, roles[i].name, length) &&
		    (!function[length] || g_str_equal(function + length, GO_ASSEMBLY)))
			return roles[i].role;
	}
	return ROLE_PLAIN;
}

bool is_in_plt(const struct frame *frame)
{
	/* A section, one of its stubs, and the symbols that mold gives them. */
	static const char *const endings[] = { PLT_NAME, PLT_SUFFIX, "$plt", "$pltgot" };

	for (size_t i = 0; i < ARRAY_SIZE(endings); i++)
		if (g_str_has_suffix(frame->function, endings[i]))
			return true;
	return false;
}

/* .ARM.exidx describes a function's body, and is wrong before it has made its frame. */
static bool is_first_instruction(const struct frame *frame)
{
	return frame->named && !frame->offset;
}

/* @mode is the return address's mode bit. */
static void read_call(struct step *step, const struct binary *binary, const struct arch_abi *abi,
		      u64 address, u64 mode)
{
	u8 code[sizeof(u64)];
	struct bytes bytes = binary_bytes(binary, address - sizeof(code));
	u64 target;

	if (bytes.size < sizeof(code))
		return;
	memcpy(code, bytes.at, sizeof(code));
	if (binary->machine == EM_MIPS && binary->is_big_endian != CPU_IS_BIG_ENDIAN)
		swap_numbers(code, sizeof(code), mode ? sizeof(u16) : sizeof(u32));
	target = arch_convention(abi)->call_target(load_le(code, sizeof(code)), address | mode);
	step->call = !target ? CALL_NONE : target == ARCH_ANY_TARGET ? CALL_INDIRECT : CALL_DIRECT;
	step->call_distance = target - address;
}

static void work_out(struct step *step, struct image *image, u64 offset, u64 mode,
		     const struct walker *walker)
{
	/* A call that never returns may be the last instruction of its function. */
	u64 back = !walker->interrupted, address;

	if (image_address(image, offset - back, &address) && image->debug &&
	    image->debug->machine == walker->abi->elf_machine) {
		const struct binary *binary = image->code ?: image->debug;
		struct bytes code = binary_bytes(binary, address + back);

		step->signal = arch_signal_frame(walker->abi, code.at, code.size);
		if (!step->signal)
			step->rules = cfi_find(image, walker->abi, address);
		if (!step->signal && !step->rules)
			step->exidx = exidx_find(image->code, address);
		read_call(step, binary, walker->abi, address + back, mode);
	}
	step->frame = image_frame(image, step->signal ? offset : offset - back);
	step->role = role_of(step->frame);
	step->is_stub = !step->rules && walker->abi->lr != ARCH_NONE && walker->interrupted &&
			(is_in_plt(step->frame) || is_first_instruction(step->frame));
	if (step->is_stub)
		step->exidx = (struct bytes){ 0 };
}

const struct step *step_at(const struct walker *walker)
{
	const struct arch_abi *abi = walker->abi;
	u64 ip = walker_ip(walker), mode = !!(walker->registers[abi->ip] & abi->mode_bits);
	const struct mapping *mapping = space_find(walker->space, ip - !walker->interrupted);
	struct step step = { 0 }, *kept;
	struct image *image;
	u64 offset;

	if (!mapping)
		return NULL;
	image = mapping->image;
	offset = mapping_offset(mapping, ip);
	step.key = offset << 3 | mode << 2 | (abi->word_size == sizeof(u32)) << 1 |
		   walker->interrupted;
	if (!image->steps)
		image->steps = number_table_new(NULL);
	kept = g_hash_table_lookup(image->steps, &step.key);
	if (!kept) {
		work_out(&step, image, offset, mode, walker);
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

static bool follow(const struct step *step, struct walker *walker)
{
	const struct image *image = image_of(step->frame->object);

	walker->failure = STACK_BAD_FRAME;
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
	/* There is no file to be found for the other kinds. */
	walker->failure = image->code || image->object.kind != OBJECT_FILE ? STACK_NO_TABLES :
									     STACK_NO_FILE;
	return false;
}

bool step_take(const struct step *step, struct walker *walker)
{
	u64 sp = walker_sp(walker);
	bool was_interrupted = walker->interrupted;

	walker->outermost = step->role == ROLE_ROOT;
	if (walker->outermost)
		return true;
	if (step->role == ROLE_SWITCH || !follow(step, walker)) {
		if (step->role == ROLE_SWITCH || walker->left_stack)
			walker->failure = STACK_SWITCHED;
		return false;
	}
	/* Only a signal can change stacks, and only a leaf can do without a frame. */
	if (walker->interrupted)
		walker->left_stack = !walker_is_in_stack(walker, walker_sp(walker), sp);
	walker->failure = STACK_BAD_FRAME;
	return walker->outermost || walker->interrupted || walker_sp(walker) + was_interrupted > sp;
}
