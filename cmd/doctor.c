// SPDX-License-Identifier: MIT
/* mote doctor: tries each feature of this build, and says what the kernel lacks for it. */
#include <fcntl.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "arch/arch.h"
#include "cmd/commands.h"
#include "cmd/common/channel.h"
#include "core/lib/message.h"
#include "drivers/crash/core_pattern.h"
#include "drivers/kernel/file.h"
#include "drivers/kernel/mlock.h"
#include "drivers/kernel/permission.h"
#include "drivers/kernel/proc/kallsyms.h"
#include "drivers/kernel/sysfs/cgroup.h"
#include "drivers/kernel/taskstats.h"
#include "drivers/kernel/tracefs/tracefs.h"
#include "drivers/source/perf/perf.h"
#include "drivers/source/trace/argument_probes.h"

#define PMUS "/sys/bus/event_source/devices/"

struct check {
	/* Returns 0 or a negative errno; NULL if the feature is not built. */
	int (*try)(const char *argument);
	/* The feature, the argument and the cure. A feature in parentheses is a luxury. */
	const char *text;
};

#define CHECK(built, try, feature, argument, cure)                                       \
	{                                                                                \
		(built) ? (try) : NULL, (built) ? feature "\0" argument "\0" cure : NULL \
	}

static int closed(int fd)
{
	return fd < 0 ? fd : close(fd);
}

static int try_file(const char *path)
{
	return closed(file_open(O_RDONLY | O_NONBLOCK, "%s", path));
}

static int try_path(const char *path)
{
	return access(path, F_OK) ? -errno : 0;
}

static int try_tracefs(const char *path)
{
	return tracefs_find() ?: closed(file_open(O_RDONLY, TRACEFS("%s", path)));
}

static int try_tracepoint(const char *name)
{
	return try_tracefs("available_events") ?: perf_probe(name);
}

static int try_tracer(const char *name)
{
	char tracers[256] = " ";
	int error = tracefs_find();

	if (!error)
		error = file_read(tracers + 1, sizeof(tracers) - 1, TRACEFS("available_tracers"));
	if (error < 0)
		return error;
	return strstr(tracers, name) ? 0 : -ENOENT;
}

static int find_address(void *unused, const struct kallsym *symbol)
{
	(void)unused;
	if (symbol->type != 'T' && symbol->type != 't')
		return 0;
	return symbol->address ? 1 : -EDOM;
}

static int try_kallsyms(const char *unused)
{
	int result = kallsyms_each(find_address, NULL);

	(void)unused;
	return result > 0 ? 0 : result ?: -ENOENT;
}

static int try_user_chains(const char *event)
{
	return arch_kernel()->no_user_chains ? -EOPNOTSUPP : perf_probe(event);
}

static int try_cgroup(const char *path)
{
	return closed(cgroup_open(path));
}

static int try_taskstats(const char *unused)
{
	return closed(taskstats_open());
}

static int try_pstore(const char *path)
{
	char backend[sizeof("(null)")];
	int length = file_read(backend, sizeof(backend), "%s", path);

	return length > 1 && strcmp(backend, "(null)") != 0 ? 0 : -ENOENT;
}

static int try_socket(const char *unused)
{
	(void)unused;
	return closed(channel_open(NULL));
}

static int try_locking(const char *unused)
{
	(void)unused;
	return mlock_program() || munlockall() ? -ENOMEM : 0;
}

static int try_crashes(const char *unused)
{
	(void)unused;
	return core_pattern_check();
}

static int try_setting(const char *path)
{
	s64 value = 0;

	file_read_number(&value, "%s", path);
	return value ? 0 : -ENOENT;
}

static const struct check checks[] = {
	CHECK(1, try_file, "/proc", "/proc/self/maps", "mount -t proc proc /proc"),
	CHECK(1, try_path, "/sys", "/sys/devices", "mount -t sysfs sysfs /sys"),
	CHECK(IS_ENABLED(CONFIG_PERF), perf_probe, "sampling", "cpu-clock:u", "CONFIG_PERF_EVENTS"),
	CHECK(IS_ENABLED(CONFIG_PERF), perf_probe, "kernel sampling", "cpu-clock:k",
	      "CONFIG_PERF_EVENTS"),
	CHECK(IS_ENABLED(CONFIG_PERF), perf_probe, "(cycles)", "cycles:u",
	      "a PMU with its driver and its interrupt"),
	CHECK(IS_ENABLED(CONFIG_PERF), try_kallsyms, "kernel names", "",
	      "CONFIG_KALLSYMS, and kernel.kptr_restrict=0"),
	CHECK(IS_ENABLED(CONFIG_PERF), try_user_chains, "(frame pointers)",
	      "cpu-clock/call-graph=fp/u",
	      "CONFIG_PERF_EVENTS, and not MIPS: there -g copies stacks"),
	CHECK(IS_ENABLED(CONFIG_DWARF), perf_probe, "stack copies", "cpu-clock/call-graph=dwarf/u",
	      "CONFIG_HAVE_PERF_USER_STACK_DUMP"),
	CHECK(IS_ENABLED(CONFIG_CGROUPS), try_cgroup, "(cgroups)", "/",
	      "CONFIG_CGROUP_PERF, and mount -t cgroup2 none /sys/fs/cgroup"),
	CHECK(IS_ENABLED(CONFIG_TRACEPOINTS), try_tracepoint, "tracepoints", "sched:sched_switch",
	      "CONFIG_FTRACE and CONFIG_ENABLE_DEFAULT_TRACERS"),
	CHECK(IS_ENABLED(CONFIG_CMD_TRACE), try_tracepoint, "system calls",
	      "raw_syscalls:sys_enter", "CONFIG_EVENT_TRACING"),
	CHECK(IS_ENABLED(CONFIG_CMD_TRACE), try_tracefs, "(argument names)", "events/syscalls",
	      "CONFIG_FTRACE_SYSCALLS"),
	CHECK(IS_ENABLED(CONFIG_TRACE_ARGUMENTS), argument_probe_try, "(paths)", PATH_PROBE,
	      "CONFIG_KPROBE_EVENTS; without it, Linux 6.19 shows their start"),
	CHECK(IS_ENABLED(CONFIG_TRACE_ARGUMENTS), argument_probe_try, "(addresses)", ADDRESS_PROBE,
	      "CONFIG_KPROBE_EVENTS and CONFIG_SECURITY_NETWORK"),
	CHECK(IS_ENABLED(CONFIG_PROBES), try_file, "kprobes", PMUS "kprobe/type",
	      "CONFIG_KPROBE_EVENTS"),
	CHECK(IS_ENABLED(CONFIG_PROBES), try_file, "uprobes", PMUS "uprobe/type",
	      "CONFIG_UPROBE_EVENTS"),
	CHECK(IS_ENABLED(CONFIG_BPF_OUTPUT), try_path, "BPF", "/sys/fs/bpf",
	      "CONFIG_BPF_SYSCALL and CONFIG_BPF_EVENTS"),
	CHECK(IS_ENABLED(CONFIG_BPF), try_file, "(CO-RE)", "/sys/kernel/btf/vmlinux",
	      "CONFIG_DEBUG_INFO_BTF"),
	CHECK(IS_ENABLED(CONFIG_FTRACE), try_tracer, "function tracer", " function ",
	      "CONFIG_FUNCTION_TRACER"),
	CHECK(IS_ENABLED(CONFIG_FTRACE), try_tracer, "graph tracer", " function_graph ",
	      "CONFIG_FUNCTION_GRAPH_TRACER"),
	CHECK(IS_ENABLED(CONFIG_FTRACE), try_tracefs, "function filters",
	      "available_filter_functions", "CONFIG_DYNAMIC_FTRACE"),
	CHECK(IS_ENABLED(CONFIG_VITALS), try_path, "(process I/O)", "/proc/self/io",
	      "CONFIG_TASK_IO_ACCOUNTING"),
	CHECK(IS_ENABLED(CONFIG_VITALS), try_file, "(pressure)", "/proc/pressure/cpu",
	      "CONFIG_PSI, and psi=1 if it is off by default"),
	CHECK(IS_ENABLED(CONFIG_VITALS), try_file, "(slab caches)", "/proc/slabinfo",
	      "CONFIG_SLUB_DEBUG"),
	CHECK(IS_ENABLED(CONFIG_KMSG), try_file, "kernel log", "/dev/kmsg",
	      "CONFIG_PRINTK, and mount -t devtmpfs none /dev"),
	CHECK(IS_ENABLED(CONFIG_CRASHES), try_crashes, "crashes", "", ""),
	CHECK(IS_ENABLED(CONFIG_CRASHES), try_setting, "(setuid crashes)",
	      "/proc/sys/fs/suid_dumpable", "fs.suid_dumpable=2"),
	CHECK(IS_ENABLED(CONFIG_EXITS), try_taskstats, "(process ends)", "",
	      "CONFIG_TASKSTATS, and no container"),
	CHECK(IS_ENABLED(CONFIG_BOOT_ENDS), try_pstore, "(panics)",
	      "/sys/module/pstore/parameters/backend",
	      "CONFIG_PSTORE, and a backend such as ramoops"),
	CHECK(IS_ENABLED(CONFIG_BOOT_ENDS), try_file, "(watchdog resets)",
	      "/sys/class/watchdog/watchdog0/bootstatus",
	      "CONFIG_WATCHDOG_SYSFS, and the watchdog's driver"),
	CHECK(IS_ENABLED(CONFIG_DAEMON), try_socket, "control socket", "", "CONFIG_UNIX"),
	CHECK(IS_ENABLED(CONFIG_DAEMON), try_locking, "locked memory", "",
	      "CAP_IPC_LOCK, or a higher 'ulimit -l'"),
	CHECK(IS_ENABLED(CONFIG_SINK_MTD), try_path, "(raw flash)", "/dev/mtd0",
	      "CONFIG_MTD, and the flash's driver"),
	CHECK(IS_ENABLED(CONFIG_SINK_RAM), try_path, "(pmsg)", "/dev/pmsg0",
	      "CONFIG_PSTORE_PMSG, and ramoops with a pmsg_size"),
};

static bool is_perf(const struct check *check)
{
	return IS_ENABLED(CONFIG_PERF) && check->try == perf_probe;
}

static void print_cure(const struct check *check, int error, const char *cure)
{
	s64 paranoid = 0;

	if (IS_ENABLED(CONFIG_CRASHES) && check->try == try_crashes) {
		print("needs %s\n", core_pattern_cure(error));
		return;
	}
	if (!permission_denied(error)) {
		bool has_no_perf = is_perf(check) && error == -ENOSYS;

		print("needs %s\n", has_no_perf ? "CONFIG_PERF_EVENTS" : cure);
		return;
	}
	file_read_number(&paranoid, "/proc/sys/kernel/perf_event_paranoid");
	if (is_perf(check) && geteuid())
		print("needs CAP_SYS_ADMIN, or kernel.perf_event_paranoid below its %lld\n",
		      paranoid);
	else
		print("%s\n", permission_cure("needs root"));
}

static int doctor(int argc, char **argv)
{
	int status = 0;

	if (argc)
		return misuse("unexpected word '%s'", argv[0]);
	for (const struct check *check = checks; check < checks + ARRAY_SIZE(checks); check++) {
		const char *argument;
		int error;

		if (!check->try)
			continue;
		argument = check->text + strlen(check->text) + 1;
		error = check->try(argument);
		print(error ? "%-18s" : "%-18sok\n", check->text);
		if (error)
			print_cure(check, error, argument + strlen(argument) + 1);
		status |= error && check->text[0] != '(';
	}
	return status;
}

const struct command doctor_command = {
	.name = "doctor",
	.usage = "",
	.summary = "try each feature, and name what the kernel lacks",
	.run = doctor,
};
