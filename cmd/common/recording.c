// SPDX-License-Identifier: MIT
#include "cmd/common/recording.h"

#include "cmd/common/keep.h"
#include "cmd/common/late_mount.h"
#include "cmd/common/service.h"
#include "cmd/common/triggers.h"
#include "core/codec/codec.h"
#include "core/lib/buf.h"
#include "core/lib/message.h"
#include "core/task/scrub.h"
#include "drivers/describe/describers.h"
#include "drivers/describe/file_ids.h"
#include "drivers/describe/kernel_lookups.h"
#include "drivers/describe/mark_writers.h"
#include "drivers/describe/tags.h"
#include "drivers/plan.h"
#include "drivers/sink/sinks.h"
#include "drivers/source/last_boot.h"
#include "drivers/source/perf/off_cpu.h"
#include "drivers/source/perf/perf.h"
#include "drivers/source/vitals_source.h"
#include "os/worker.h"

/* Copies of stacks hold far more values that recur than other records do. */
#define STACK_MODEL_BITS \
	min(CONFIG_CODEC_MODEL_BITS + 2 * IS_ENABLED(CONFIG_DWARF), CODEC_MODEL_BITS_MAX)
/* A segment ends when it has described this many things: tasks twice over, and functions. */
#define DESCRIBED_MAX (IS_ENABLED(CONFIG_KERNEL_SYMBOLS) ? 32768 : min(5 * CONFIG_MAX_TASKS, 32768))

struct recording recording;

static u64 codec_memory[CODEC_MEMORY(STACK_MODEL_BITS) / sizeof(u64) + 1];
static struct described_entry described_entries[DESCRIBED_MAX];
static u8 queue_bytes[1 << CONFIG_QUEUE_BITS];
static struct worker writer_thread;

static const struct describer *const describers[] = {
	&device_describer,
	&wall_clock_describer,
	&warning_describer,
#if IS_ENABLED(CONFIG_TAGS)
	&tag_describer,
#endif
#if IS_ENABLED(CONFIG_BOOT_ENDS)
	&watchdog_describer,
#endif
#if IS_ENABLED(CONFIG_FTRACE)
	&ftrace_describer,
#endif
#if IS_ENABLED(CONFIG_TRACEPOINTS)
	&format_describer,
#endif
#if IS_ENABLED(CONFIG_OFF_CPU)
	&off_cpu_describer,
#endif
#if IS_ENABLED(CONFIG_CMD_TRACE)
	&syscall_describer,
#endif
#if IS_ENABLED(CONFIG_PERF)
	&kernel_map_describer,
	&task_describer,
#endif
#if IS_ENABLED(CONFIG_SPANS)
	&mark_writer_describer,
#endif
#if IS_ENABLED(CONFIG_KSYMBOLS)
	&bpf_symbol_describer,
#endif
#if IS_ENABLED(CONFIG_KERNEL_SYMBOLS)
	&kernel_name_describer,
#endif
#if IS_ENABLED(CONFIG_CGROUPS)
	&cgroup_describer,
#endif
#if IS_ENABLED(CONFIG_DWARF)
	&vdso_describer,
#endif
	NULL,
};

static void work(struct worker *unused)
{
	writer_work(&recording.writer);
}

static void wake(struct writer *writer)
{
	worker_wake(&writer_thread);
}

static void nap(struct writer *writer)
{
	worker_nap(&writer_thread, WRITER_NAP);
}

static int open_sink(struct writer *writer, bool must, struct sink **sink)
{
	static union sink_storage storage;
	int is_mounted = IS_ENABLED(CONFIG_BOOT) ? late_mount_poll(must) : 1;

	if (is_mounted <= 0)
		return is_mounted;
	if (IS_ENABLED(CONFIG_BOOT) && recording.sink_is_there && !must &&
	    !recording.sink_is_there())
		return 0;
	/* In a boot, the system's files have appeared with the sink. */
	if (IS_ENABLED(CONFIG_TAGS))
		tags_read_files();
	return sink_open(&storage, &sink_settings, sink);
}

int recording_check(void)
{
	if (IS_ENABLED(CONFIG_EXITS) && !plan.recording && plan.exits)
		return misuse("exits are recorded, not printed\nadd -o");
	if (IS_ENABLED(CONFIG_THINNING) && recording.detail.time_resolution > NSEC_PER_MSEC)
		return misuse("--time-resolution is too coarse\ngive at most 1ms, with its unit");
	if (IS_ENABLED(CONFIG_VITALS) && !plan.recording && plan.vitals_interval)
		return misuse("the vitals are recorded, not printed\nadd -o, or run 'mote top'");
	if (IS_ENABLED(CONFIG_CRASHES) && !plan.recording && plan.crashes)
		return misuse("crashes are recorded, not printed\nadd -o");
	return IS_ENABLED(CONFIG_LOGBOOK) ? keep_check() : 0;
}

static void set_up_detail(struct loop *loop)
{
	static struct scrubber scrubber;
	struct recorder *detail = &recording.detail;
	bool copies_stacks = sampling.fields.sample_type & PERF_SAMPLE_STACK_USER;

	detail->loop = loop;
	detail->writer = &recording.writer;
	detail->describers = describers;
	detail->codec_memory = codec_memory;
	detail->model_bits = copies_stacks ? STACK_MODEL_BITS : CONFIG_CODEC_MODEL_BITS;
	detail->described.entries = described_entries;
	detail->described.size = ARRAY_SIZE(described_entries);
	if (IS_ENABLED(CONFIG_DWARF)) {
		detail->scrubber = &scrubber;
		scrubber.keep_all = sampling.full_stacks;
	}
}

static bool names_kernel(void)
{
	return IS_ENABLED(CONFIG_KERNEL_SYMBOLS) && !plan.no_symbols && !plan.no_samples;
}

struct output *recording_output(struct loop *loop)
{
	static const struct writer_ops ops = { wake, nap, open_sink };
	static struct vitals_notes vitals_notes;
	struct writer *writer = &recording.writer;
	struct tiers *tiers = &recording.tiers;

	writer->ops = &ops;
	writer->queue.bytes = queue_bytes;
	writer->queue.size = sizeof(queue_bytes);
	set_up_detail(loop);
	tiers->writer = writer;
	tiers->detail = &recording.detail;
	if (IS_ENABLED(CONFIG_KERNEL_SYMBOLS) && names_kernel())
		tiers->lookups = &kernel_lookups;
	if (IS_ENABLED(CONFIG_VITALS) && plan.vitals_interval)
		tiers->vitals = &vitals_notes;
	if (IS_ENABLED(CONFIG_LOGBOOK) && plan.keep)
		tiers->logbook = keep_logbook(tiers->detail);
	if (IS_ENABLED(CONFIG_TRIGGERS))
		triggers_connect(loop, tiers);
	if (IS_ENABLED(CONFIG_OFF_CPU) && off_cpu_request.wanted)
		tiers->window.at_edge = off_cpu_write_all;
	tiers_init(tiers);
	return &tiers->output;
}

int recording_start_background(void)
{
	int error = IS_ENABLED(CONFIG_VITALS) ? vitals_source_start() : 0;

	if (!error && IS_ENABLED(CONFIG_BOOT_ENDS))
		error = pstore_source_start();
	if (error || !IS_ENABLED(CONFIG_KERNEL_SYMBOLS) || !names_kernel())
		return error;
	return plan_add_own_thread(kernel_lookups_start());
}

int recording_start_foreground(void)
{
	int error = plan_add_own_thread(worker_start(&writer_thread, work));

	if (error || !IS_ENABLED(CONFIG_BUILD_ID_THREAD) || plan.no_samples)
		return error;
	return plan_add_own_thread(file_ids_start());
}

void recording_summarize(int error)
{
	const struct recorder *detail = &recording.detail;
	const struct window *window = &recording.tiers.window;
	BUF(text, MESSAGE_MAX / 2);

	if (!error) {
		buf_printf(&text, "%llu samples", detail->samples);
		if (IS_ENABLED(CONFIG_THINNING) && detail->thinned)
			buf_printf(&text, " (%llu more thinned out)", detail->thinned);
		if (IS_ENABLED(CONFIG_VITALS) && plan.vitals_interval)
			buf_printf(&text, ", %llu readings", recording.tiers.readings);
		if (IS_ENABLED(CONFIG_TRIGGERS) && (window->only_windows || window->count))
			buf_printf(&text, " (%u %s%s stored)", window->count,
				   window->pins ? "incident" : "window",
				   window->count == 1 ? "" : "s");
		buf_printf(&text, ", %llu lost, %llu bytes written to %s", detail->lost,
			   recording.writer.bytes, sink_settings.path);
		say("%s", text.text);
	}
	if (IS_ENABLED(CONFIG_DAEMON))
		service_end(!error, error ? "the recorder failed: see the kernel log" : text.text);
}
