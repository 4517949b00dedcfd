// SPDX-License-Identifier: MIT
/*
 * Mappings of the kernel and its modules: all at the start, then in each segment those that its
 * samples hit. Modules come and go unannounced, so their list is read again after each flush.
 */
#include <fcntl.h>
#include <string.h>
#include <sys/mman.h>

#include "core/lib/buf.h"
#include "core/pipe/loop.h"
#include "core/pipe/plan.h"
#include "core/task/tasks.h"
#include "drivers/kernel/file.h"
#include "drivers/kernel/proc/build_id.h"
#include "drivers/kernel/proc/kallsyms.h"
#include "drivers/kernel/proc/proc.h"
#include "drivers/source/sources.h"
#include "drivers/source/system/sideband.h"

#define NAME_SIZE 64

struct range {
	u64 start;
	u32 size;
	u32 segment; /* the last one that was told */
};

static struct range modules[CONFIG_MAX_MODULES];
static unsigned int nr_modules;
static u64 modules_start, modules_end;
static bool modules_are_fresh;

static struct range text;
static const char *text_name;

static void emit_code(const char *name, u64 start, u64 length, u64 offset, int notes)
{
	struct mmap2_body body = {
		.pid = -1,
		.start = start,
		.length = length,
		.offset = offset,
		.prot = PROT_READ | PROT_EXEC,
	};
	u16 misc = build_id_of_notes(notes, &body.file) ? PERF_RECORD_MISC_MMAP_BUILD_ID : 0;

	emit_mmap2(PERF_RECORD_MISC_KERNEL | misc, &body, name, false);
}

/* The text's end is at the far end of kallsyms, too slow to look for. The next module will do. */
static void emit_kernel(void)
{
	u64 end = text.start > UINT32_MAX ? UINT64_MAX : UINT32_MAX;

	for (unsigned int i = 0; i < nr_modules; i++)
		if (modules[i].start > text.start)
			end = min(end, modules[i].start);
	text.segment = tasks.segment;
	emit_code(text_name, text.start, end - text.start, text.start,
		  file_open(O_RDONLY, "/sys/kernel/notes"));
}

/* Emits the module at *@wanted, or every one if @wanted is NULL. */
static int emit_module(void *wanted, const char *line)
{
	struct proc_module module;
	BUF(name, NAME_SIZE);

	if (!proc_parse_module(line, &module) || (wanted && module.start != *(u64 *)wanted))
		return 0;
	buf_printf(&name, "[%.*s]", (int)module.length, module.name);
	emit_code(name.text, module.start, module.size, 0,
		  file_open(O_RDONLY, "/sys/module/%.*s/notes/.note.gnu.build-id",
			    (int)module.length, module.name));
	return wanted != NULL;
}

static int list_module(void *told, const char *line)
{
	struct range *range = &modules[nr_modules];
	struct proc_module module;

	if (!proc_parse_module(line, &module))
		return 0;
	/* A change in the list shifts its entries, which are then told once more. */
	if (told || range->start != module.start || range->size != module.size)
		*range = (struct range){ module.start, module.size, told ? tasks.segment : 0 };
	modules_start = min(modules_start, module.start);
	modules_end = max(modules_end, module.start + module.size);
	return ++nr_modules == ARRAY_SIZE(modules);
}

/* Returns whether the table is full. */
static bool list_modules(bool told)
{
	nr_modules = 0;
	modules_start = UINT64_MAX;
	modules_end = 0;
	modules_are_fresh = true;
	return file_each_line(list_module, told ? modules : NULL, "/proc/modules") > 0;
}

static void tell_module_at(u64 address)
{
	if (address < modules_start || address >= modules_end)
		return;
	for (struct range *module = modules; module < modules + nr_modules; module++) {
		if (address - module->start < module->size && module->segment != tasks.segment) {
			module->segment = tasks.segment;
			file_each_line(emit_module, &module->start, "/proc/modules");
		}
	}
}

static void annotate(const struct record *record)
{
	struct words chain = record->sample.chain;

	if (!text.start ||
	    (record->misc & PERF_RECORD_MISC_CPUMODE_MASK) != PERF_RECORD_MISC_KERNEL)
		return;
	if (!modules_are_fresh)
		list_modules(false);
	if (text.segment != tasks.segment)
		emit_kernel();
	tell_module_at(record->sample.ip);
	for (u32 i = 0; nr_modules && i < chain.nr && chain.at[i] != PERF_CONTEXT_USER; i++)
		tell_module_at(chain.at[i]);
}

static void settle(bool last)
{
	(void)last;
	modules_are_fresh = false;
}

static int find_text(void *unused, const struct kallsym *symbol)
{
	static const char *const names[] = { "[kernel.kallsyms]_text", "[kernel.kallsyms]_stext" };

	(void)unused;
	for (size_t i = 0; i < ARRAY_SIZE(names); i++) {
		if (!strcmp(symbol->name, names[i] + strlen("[kernel.kallsyms]"))) {
			text_name = names[i];
			text.start = symbol->address;
			return 1;
		}
	}
	return 0;
}

static void synthesize(void)
{
	bool sees_kernel = false;

	for_each_event(event)
		sees_kernel |= !event->attr.exclude_kernel;
	if (!plan.recording || !sees_kernel)
		return;
	kallsyms_each(find_text, NULL);
	if (!text.start) {
		loop_notice(
			"/proc/kallsyms gave no addresses: see kernel.kptr_restrict and CONFIG_KALLSYMS");
		return;
	}
	if (list_modules(true))
		loop_notice("later segments map only %u modules: raise CONFIG_MAX_MODULES",
			    nr_modules);
	emit_kernel();
	file_each_line(emit_module, NULL, "/proc/modules");
}

const struct source kernel_source = {
	.synthesize = synthesize,
	.annotate = annotate,
	.settle = settle,
};
