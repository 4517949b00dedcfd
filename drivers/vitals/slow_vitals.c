// SPDX-License-Identifier: MIT
/* Which file systems, sensors and watched files there are, and the rows for their answers. */
#include "drivers/vitals/vitals_parts.h"

/* They hold no files of the user's; and a look at autofs would mount what is behind it. */
static const char pseudo_types[] =
	" autofs binfmt_misc bpf cgroup cgroup2 configfs debugfs devpts devtmpfs efivarfs fusectl"
	" hugetlbfs mqueue nfsd nsfs proc pstore ramfs rpc_pipefs securityfs selinuxfs sysfs"
	" tracefs ";
static const char remote_types[] = " 9p ceph cifs fuse fuseblk nfs nfs4 smb3 virtiofs ";

static bool is_among(const char *list, const char *word, size_t length)
{
	for (size_t size; (size = scan_word(&list));)
		if (size == length && !memcmp(list - size, word, size))
			return true;
	return false;
}

static struct buf path_under_root(const struct reading *reading, char *storage)
{
	struct buf path = buf_init(storage, SLOW_PATH_SIZE + 1);

	path.verbatim = true;
	buf_puts(&path, reading->root);
	return path;
}

static void ask(struct reading *reading, enum slow_kind kind, const struct vitals_row *row,
		const char *path)
{
	if (!slow_reads_add(&reading->reader->slow, kind, row, path) && row->table != VITALS_CPU &&
	    row->table != VITALS_PROCESS)
		reading->out->left_out[row->table]++;
}

/* A blank is \040 in a mount point. */
static void add_unescaped(struct buf *path, const char *text, const char *end)
{
	while (text < end) {
		if (*text == '\\' && end - text >= 4) {
			buf_putc(path,
				 (char)((text[1] & 3) << 6 | (text[2] & 7) << 3 | (text[3] & 7)));
			text += 4;
		} else {
			buf_putc(path, *text++);
		}
	}
}

/* source mount_point type options 0 0 */
static int take_mount(void *context, const char *line)
{
	struct reading *reading = context;
	char storage[SLOW_PATH_SIZE + 1];
	struct buf path = path_under_root(reading, storage);
	const char *name = path.text + path.length, *type;
	struct vitals_row row;
	size_t length;
	u32 id = 0;

	line = strchr(line, ' ') ?: "";
	length = scan_word(&line);
	add_unescaped(&path, line - length, line);
	length = scan_word(&line);
	type = line - length;
	if (!scan_literal(&line, " rw") || is_among(pseudo_types, type, length))
		return 0;
	/* Names that are cut are told apart by a number. */
	for (const char *at = name; strlen(name) >= VITALS_NAME_SIZE && *at; at++)
		id = id * 31 + (u8)*at;
	vitals_row_init(&row, VITALS_FS, id, name, strlen(name));
	ask(reading,
	    is_among(remote_types, type, length) || scan_literal(&type, "fuse.") ? SLOW_REMOTE_FS :
										   SLOW_LOCAL_FS,
	    &row, path.text);
	return 0;
}

static int take_zone(void *context, const char *entry)
{
	struct reading *reading = context;
	char storage[SLOW_PATH_SIZE + 1], type[VITALS_NAME_SIZE];
	struct buf path = path_under_root(reading, storage);
	struct vitals_row row;
	u64 zone;

	if (!scan_literal(&entry, "thermal_zone") || !parse_number(entry, &zone))
		return 0;
	buf_printf(&path, "/sys/class/thermal/thermal_zone%s/", entry);
	file_read(type, sizeof(type), "%stype", path.text);
	vitals_row_init(&row, VITALS_THERMAL, zone, type, strchrnul(type, '\n') - type);
	buf_puts(&path, "temp");
	ask(reading, SLOW_SENSOR, &row, path.text);
	return 0;
}

static void ask_frequencies(struct reading *reading)
{
	u32 room = VITALS_DEVICES_MAX;

	for_each_row(row, reading->out, VITALS_CPU) {
		char storage[SLOW_PATH_SIZE + 1];
		struct buf path = path_under_root(reading, storage);

		if (!room--)
			break;
		buf_printf(&path, "/sys/devices/system/cpu/cpu%u/cpufreq/scaling_cur_freq",
			   row->id);
		ask(reading, SLOW_SENSOR, row, path.text);
	}
}

static void ask_blocked_processes(struct reading *reading)
{
	for_each_row(row, reading->out, VITALS_PROCESS) {
		char storage[SLOW_PATH_SIZE + 1];
		struct buf path = path_under_root(reading, storage);

		if (row->values[PROCESS_STATE] != STATE_BLOCKED || !vitals_has(row, PROCESS_RSS) ||
		    vitals_has(row, PROCESS_END))
			continue;
		buf_printf(&path, "/proc/%u/io", row->id);
		ask(reading, SLOW_PROCESS_IO, row, path.text);
	}
}

static void take_process_io(struct reading *reading, struct vitals_row *row, const s64 *bytes)
{
	row->start = census_find(&reading->reader->census, row->id)->start;
	*row = *vitals_find(reading->out, row);
	vitals_set(row, PROCESS_READ, bytes[0]);
	vitals_set(row, PROCESS_WRITTEN, bytes[1]);
}

/* One that does not answer comes first, then the fullest. */
static u64 rank_by_fullness(void *unused, const struct vitals_row *row)
{
	u64 size = row->values[FS_SIZE], free = row->values[FS_FREE];

	return row->present ? (size - min(size, free)) / (size / MIB + 1) : NEVER;
}

static void take_answer(void *context, struct vitals_row *row, const s64 *numbers)
{
	struct vitals *out = ((struct reading *)context)->out;

	if (row->table == VITALS_PROCESS) {
		if (!numbers)
			return;
		take_process_io(context, row, numbers);
	} else if (row->table == VITALS_CPU) {
		/* Finer digits than these are noise, which would cost bytes in each reading. */
		*row = *vitals_find(out, row);
		if (numbers)
			vitals_set(row, CPU_FREQUENCY, numbers[0] / 1000000 * 1000);
	} else if (numbers && row->table == VITALS_THERMAL) {
		vitals_set(row, THERMAL_TEMPERATURE, numbers[0] / 100000 * 100);
	} else if (numbers && row->table == VITALS_WATCH) {
		vitals_set(row, WATCH_VALUE, numbers[0]);
		vitals_set(row, WATCH_LOWEST, numbers[0]);
	} else if (numbers) {
		for (u32 i = 0; i <= (numbers[FS_INODES] ? FS_INODES_FREE : FS_FREE); i++)
			vitals_set(row, i, numbers[i]);
	}
	vitals_put(out, row, row->table == VITALS_FS ? rank_by_fullness : rank_by_value, NULL);
}

void read_slow_vitals(struct reading *reading)
{
	struct vitals_reader *reader = reading->reader;

	for (u32 i = 0; i < reader->nr_watches; i++) {
		const struct vitals_watch *watch = &reader->watches[i];
		struct vitals_row row;

		vitals_row_init(&row, VITALS_WATCH, 0, watch->name, watch->name_length);
		ask(reading, SLOW_WATCH, &row, watch->path);
	}
	ask_frequencies(reading);
	file_each_entry(take_zone, reading, "%s/sys/class/thermal", reading->root);
	file_each_line(take_mount, reading, "%s/proc/mounts", reading->root);
	ask_blocked_processes(reading);
	slow_reads_run(&reader->slow, take_answer, reading);
}
