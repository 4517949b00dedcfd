// SPDX-License-Identifier: MIT
/*
 * Mappings of the kernel and its modules: all at the start, then in each segment those that its
 * samples need. Modules come and go unannounced, so their list is read again after each flush.
 */
#include <fcntl.h>
#include <string.h>
#include <sys/mman.h>

#include "core/lib/buf.h"
#include "drivers/describe/describers.h"
#include "drivers/describe/synthetic.h"
#include "drivers/describe/warnings.h"
#include "drivers/kernel/file.h"
#include "drivers/kernel/proc/build_id.h"
#include "drivers/kernel/proc/kallsyms.h"
#include "drivers/kernel/proc/proc.h"
#include "drivers/plan.h"

#define NAME_SIZE 64

struct range {
	u64 start;
	u32 size;
};

static struct range modules[CONFIG_MAX_MODULES];
static unsigned int nr_modules;
static u64 modules_start, modules_end;
static bool modules_are_fresh;

static struct range text;
static const char *text_name;

/* Whether the segment lacks it, so that the caller has to emit it now. */
static bool is_new(struct recorder *recorder, struct range range)
{
	return described_add(&recorder->described, SUBJECT_KERNEL_MAP,
			     (u32)range.start + range.size / KIB);
}

static void emit_code(struct recorder *recorder, const char *name, u64 start, u64 length,
		      u64 offset, int notes)
{
	struct mmap2_body body = {
		.pid = -1,
		.start = start,
		.length = length,
		.offset = offset,
		.prot = PROT_READ | PROT_EXEC,
	};
	u16 misc = build_id_of_notes(notes, &body.file) ? PERF_RECORD_MISC_MMAP_BUILD_ID : 0;

	synthesize_mmap2(recorder, NULL, PERF_RECORD_MISC_KERNEL | misc, &body, name);
}

/* The start of the first module above @start, if that is below @end. */
static u64 end_before_next_module(u64 start, u64 end)
{
	for (unsigned int i = 0; i < nr_modules; i++)
		if (modules[i].start > start)
			end = min(end, modules[i].start);
	return end;
}

/* The text's end is at the far end of kallsyms, too slow to look for. The next module will do. */
static void describe_kernel(struct recorder *recorder)
{
	u64 end = text.start > UINT32_MAX ? UINT64_MAX : UINT32_MAX;

	if (!is_new(recorder, text))
		return;
	end = end_before_next_module(text.start, end);
	emit_code(recorder, text_name, text.start, end - text.start, text.start,
		  file_open(O_RDONLY, "/sys/kernel/notes"));
}

struct module_search {
	struct recorder *recorder;
	u64 start; /* 0 stands for every module */
};

/*
 * From Linux 6.4 the address is that of the text, but the size includes data that lies elsewhere.
 * So another module may start within that size.
 */
static int emit_module(void *context, const char *line)
{
	const struct module_search *search = context;
	struct proc_module module;
	BUF(name, NAME_SIZE);
	u64 end;

	if (!proc_parse_module(line, &module) || (search->start && module.start != search->start))
		return 0;
	is_new(search->recorder, (struct range){ module.start, module.size });
	buf_printf(&name, "[%.*s]", (int)module.length, module.name);
	end = end_before_next_module(module.start, module.start + module.size);
	emit_code(search->recorder, name.text, module.start, end - module.start, 0,
		  file_open(O_RDONLY, "/sys/module/%.*s/notes/.note.gnu.build-id",
			    (int)module.length, module.name));
	return search->start != 0;
}

static int list_module(void *unused, const char *line)
{
	struct proc_module module;

	if (!proc_parse_module(line, &module))
		return 0;
	modules[nr_modules] = (struct range){ module.start, module.size };
	modules_start = min(modules_start, module.start);
	modules_end = max(modules_end, module.start + module.size);
	return ++nr_modules == ARRAY_SIZE(modules);
}

/* Returns whether the table is full. */
static bool list_modules(void)
{
	nr_modules = 0;
	modules_start = UINT64_MAX;
	modules_end = 0;
	modules_are_fresh = true;
	return file_each_line(list_module, NULL, "/proc/modules") > 0;
}

static void describe_module_at(struct recorder *recorder, u64 address)
{
	struct range nearest = { 0 };

	if (address < modules_start || address >= modules_end)
		return;
	for (const struct range *module = modules; module < modules + nr_modules; module++)
		if (module->start <= address && module->start > nearest.start)
			nearest = *module;
	if (address - nearest.start < nearest.size && is_new(recorder, nearest))
		file_each_line(emit_module, &(struct module_search){ recorder, nearest.start },
			       "/proc/modules");
}

static bool describe_sample(struct recorder *recorder, const struct record *record)
{
	struct words chain = record->sample.chain;

	if (!text.start ||
	    (record->misc & PERF_RECORD_MISC_CPUMODE_MASK) != PERF_RECORD_MISC_KERNEL)
		return false;
	if (!modules_are_fresh)
		list_modules();
	describe_kernel(recorder);
	describe_module_at(recorder, record->sample.ip);
	for (u32 i = 0; nr_modules && i < chain.nr && chain.at[i] != PERF_CONTEXT_USER; i++)
		describe_module_at(recorder, chain.at[i]);
	return sample_has(record, PERF_SAMPLE_IP | PERF_SAMPLE_CALLCHAIN);
}

static void flush(struct recorder *recorder)
{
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

/*
 * The first segment begins before the events start. The text's start is near the top of kallsyms.
 */
static void begin_segment(struct recorder *recorder)
{
	static bool has_looked;
	bool sees_kernel = false;

	if (has_looked)
		return;
	has_looked = true;
	for_each_event(event)
		sees_kernel |= !event->attr.exclude_kernel;
	if (!sees_kernel)
		return;
	kallsyms_each(find_text, NULL);
	if (!text.start)
		warning_add(
			"/proc/kallsyms gave no addresses: see kernel.kptr_restrict and CONFIG_KALLSYMS");
	else if (list_modules())
		warning_add("later segments map only %u modules: raise CONFIG_MAX_MODULES",
			    nr_modules);
}

static void synthesize(struct recorder *recorder)
{
	if (!text.start)
		return;
	describe_kernel(recorder);
	file_each_line(emit_module, &(struct module_search){ recorder }, "/proc/modules");
}

const struct describer kernel_map_describer = {
	.synthesize = synthesize,
	.begin_segment = begin_segment,
	.describe_sample = describe_sample,
	.flush = flush,
};
