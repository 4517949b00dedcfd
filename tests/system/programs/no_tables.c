// SPDX-License-Identifier: MIT
/*
 * Spends its time in assembly that has no unwind tables, below main > asm_outer > asm_caller.
 *
 * usage: no_tables MS
 *
 * asm_leaf makes no frame. asm_saver keeps its return address among other registers, and uses the
 * frame pointer for data. asm_framed has a frame pointer, and a stale return address in its frame.
 * The last two call the function that they are given. Each is also run through a pointer, and
 * asm_leaf and asm_framed from copies in anonymous memory, as generated code is.
 */
#include <alloca.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

#include "tests/system/programs/burn.h"

/* Each takes a count for its own loop, a function to call with that count, and a word to store. */
#if defined(__x86_64__)
#define LEAF "1: dec %edi; jnz 1b; ret"
#define SPIN "mov %edi, %eax; 1: dec %eax; jnz 1b; call *%rsi;"
#define SAVER \
	"push %rbp; push %rbx; push %r12; xor %ebp, %ebp;" SPIN "pop %r12; pop %rbx; pop %rbp; ret"
#define FRAMED "push %rbp; mov %rsp, %rbp; push %rdx; sub $72, %rsp;" SPIN "leave; ret"
#elif defined(__i386__)
#define LEAF "mov 4(%esp), %eax; 1: dec %eax; jnz 1b; ret"
#define SPIN "push %eax; 1: dec %eax; jnz 1b; call *%ecx;"
#define SAVER                                                                              \
	"mov 4(%esp), %eax; mov 8(%esp), %ecx; push %ebp; push %ebx; xor %ebp, %ebp;" SPIN \
	"pop %eax; pop %ebx; pop %ebp; ret"
#define FRAMED                                                                             \
	"push %ebp; mov %esp, %ebp; mov 8(%ebp), %eax; mov 12(%ebp), %ecx; push 16(%ebp);" \
	"sub $64, %esp;" SPIN "leave; ret"
#elif defined(__aarch64__)
#define LEAF "1: subs w0, w0, 1; b.ne 1b; ret"
#define SPIN "mov w3, w0; 1: subs w3, w3, 1; b.ne 1b; blr x1;"
#define SAVER                                                                \
	"stp x19, x20, [sp, -32]!; stp x30, x29, [sp, 16]; mov x29, 0;" SPIN \
	"ldp x30, x29, [sp, 16]; ldp x19, x20, [sp], 32; ret"
#define FRAMED                                                          \
	"stp x29, x30, [sp, -96]!; mov x29, sp; str x2, [sp, 40];" SPIN \
	"ldp x29, x30, [sp], 96; ret"
#elif defined(__arm__)
#define MODE  ".arm;"
#define LEAF  "1: subs r0, #1; bne 1b; bx lr"
#define SPIN  "mov r3, r0; 1: subs r3, #1; bne 1b; blx r1;"
#define SAVER "push {r4, r7, fp, lr}; mov r7, #0; mov fp, #0;" SPIN "pop {r4, r7, fp, pc}"
#define FRAMED \
	"push {fp, lr}; add fp, sp, #4; push {r2}; sub sp, #68;" SPIN "sub sp, fp, #4; pop {fp, pc}"
#elif defined(__riscv)
#define LEAF "1: addi a0, a0, -1; bnez a0, 1b; ret"
#define SPIN "mv a3, a0; 1: addi a3, a3, -1; bnez a3, 1b; jalr a1;"
#define SAVER                                                           \
	"addi sp, sp, -32; sd ra, 24(sp); sd s0, 8(sp); li s0, 0;" SPIN \
	"ld ra, 24(sp); ld s0, 8(sp); addi sp, sp, 32; ret"
#define FRAMED                                                                                 \
	"addi sp, sp, -96; sd ra, 88(sp); sd s0, 80(sp); addi s0, sp, 96; sd a2, 40(sp);" SPIN \
	"ld ra, 88(sp); ld s0, 80(sp); addi sp, sp, 96; ret"
#elif defined(__mips__)
/* It has no frame pointers. */
#define LEAF "1: addiu $4, -1; bnez $4, 1b; jr $31"
#define SPIN "move $7, $4; 1: addiu $7, -1; bnez $7, 1b; move $25, $5; jalr $25;"
#define SAVER                                                                  \
	"addiu $sp, -32; sw $31, 28($sp); sw $30, 24($sp); move $30, $0;" SPIN \
	"lw $31, 28($sp); lw $30, 24($sp); addiu $sp, 32; jr $31"
#define FRAMED "addiu $sp, -96; sw $31, 92($sp);" SPIN "lw $31, 92($sp); addiu $sp, 96; jr $31"
#endif

#ifndef MODE
#define MODE ""
#endif

#define COUNT 20000
#define ROOM  128

typedef void callee_fn(int count);
typedef void assembly_fn(int count, callee_fn *callee, void *stale);

/* A section of its own, so that Arm's linker does not extend a neighbour's table over it. */
#define ASSEMBLY(name, code)                                                                    \
	assembly_fn name;                                                                       \
	__asm__(".pushsection .text.assembly, \"ax\";" MODE ".balign 16; .globl " #name         \
		"; .type " #name ", %function;" #name ": " code "; .size " #name ", . - " #name \
		"; .popsection")

ASSEMBLY(asm_leaf, LEAF);
ASSEMBLY(asm_saver, SAVER);
ASSEMBLY(asm_framed, FRAMED);

#define FRAME static __attribute__((noinline, used))
/* After a call, so that it is not a jump. */
#define STAY() __asm__ volatile("" ::: "memory")

static assembly_fn *volatile pointers[] = { asm_leaf, asm_saver, asm_framed, asm_leaf, asm_framed };
static void *stale;

FRAME void asm_callee(int count)
{
	for (volatile int i = count / 4; i; i--)
		continue;
}

FRAME void note_return_address(void)
{
	stale = __builtin_return_address(0);
}

FRAME void long_gone(void)
{
	note_return_address();
	STAY();
}

FRAME void asm_caller(void)
{
	asm_leaf(COUNT, NULL, NULL);
	asm_saver(COUNT, asm_callee, NULL);
	asm_framed(COUNT, asm_callee, stale);
	for (size_t i = 0; i < sizeof(pointers) / sizeof(*pointers); i++)
		pointers[i](COUNT, asm_callee, stale);
}

/* Its tables need the frame pointer. */
FRAME void asm_outer(size_t size)
{
	volatile char *room = memset(alloca(size), 1, size);

	asm_caller();
	room[0]++;
}

static assembly_fn *generate(assembly_fn *function)
{
	char *code = mmap(NULL, ROOM, PROT_READ | PROT_WRITE | PROT_EXEC,
			  MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

	if (code == MAP_FAILED)
		exit(1);
	memcpy(code, (void *)function, ROOM);
	__builtin___clear_cache(code, code + ROOM);
	return (assembly_fn *)code;
}

int main(int argc, char **argv)
{
	if (argc < 2)
		return 2;
	long_gone();
	pointers[3] = generate(asm_leaf);
	pointers[4] = generate(asm_framed);
	while (burnt_ms() < strtol(argv[1], NULL, 10))
		asm_outer(50 * (size_t)argc);
	return 0;
}
