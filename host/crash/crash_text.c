// SPDX-License-Identifier: MIT
#include "host/crash/crash_text.h"

#include <signal.h>
#include <string.h>

#include "host/crash/crash_stack.h"
#include "host/session/units.h"

#define LINE_WIDTH 80

static const char *finished(GString *text)
{
	return printable(text->str, text->len);
}

const char *crash_signal_name(const struct crash *crash)
{
	struct phrase name = as_signal(crash->kernel, crash->head->signal);

	return printable(name.text, strlen(name.text));
}

bool crash_is_fault(const struct crash *crash)
{
	return crash->head->code > 0 && crash->head->code != SI_KERNEL;
}

static const char *meaning_of_code(const struct crash *crash)
{
	static const struct {
		int signal, code;
		const char *meaning;
	} meanings[] = {
		{ SIGSEGV, SEGV_MAPERR, "nothing is mapped there" },
		{ SIGSEGV, SEGV_ACCERR, "the mapping does not allow that access" },
		{ SIGBUS, BUS_ADRALN, "the address is misaligned" },
		{ SIGBUS, BUS_ADRERR, "the file or device has nothing there" },
		{ SIGFPE, FPE_INTDIV, "a division by zero" },
	};
	int signal = local_signal(crash->kernel, crash->head->signal);

	for (size_t i = 0; i < ARRAY_SIZE(meanings); i++)
		if (meanings[i].signal == signal && meanings[i].code == crash->head->code)
			return meanings[i].meaning;
	return NULL;
}

const char *crash_cause(const struct crash *crash)
{
	const struct crash_head *head = crash->head;
	g_autoptr(GString) text = g_string_new(crash_signal_name(crash));

	if (crash_is_fault(crash))
		g_string_append_printf(text, " at 0x%llx", head->address);
	else if (head->code == SI_USER && head->address != head->pid)
		g_string_append_printf(text, " sent by process %llu", head->address);
	if (head->flags & CRASH_OVERFLOW)
		g_string_append(text, ", a stack overflow");
	return finished(text);
}

const char *crash_headline(const struct crash *crash)
{
	const struct crash_head *head = crash->head;
	const char *meaning = meaning_of_code(crash);
	g_autoptr(GString) text = g_string_new(NULL);

	g_string_printf(text, "%s[%u]", crash->process, head->pid);
	if (head->tid != head->pid)
		g_string_append_printf(text, ", thread %s[%u]", crash->thread, head->tid);
	g_string_append_printf(text, ": %s (code %d%s%s)", crash_cause(crash), head->code,
			       meaning ? ": " : "", meaning ?: "");
	if (crash->number > 1)
		g_string_append_printf(text, "; number %llu of its kind", crash->number);
	return finished(text);
}

void crash_append_registers(const struct crash *crash, const struct arch_abi *abi, GString *text)
{
	g_auto(GStrv) names = g_strsplit(abi->register_names, " ", 0);
	int width = 2 * abi->word_size, nr_in_line = LINE_WIDTH / (width + 6) + 1, count = 0;
	u64 registers[ARCH_MAX_REGISTERS];

	crash_registers(crash, abi, registers);
	for (int bit = 0; bit < abi->nr_registers; bit++) {
		/* Flags and segments are never addresses. */
		if (abi->dwarf[bit] == ARCH_NONE && bit != abi->ip)
			continue;
		g_string_append(text, count++ % nr_in_line ? "  " : "\n\t");
		if (registers[bit] || bit == abi->ip)
			g_string_append_printf(text, "%3s %0*llx", names[bit], width,
					       registers[bit]);
		else
			g_string_append_printf(text, "%3s %*s", names[bit], width, "-");
	}
}
