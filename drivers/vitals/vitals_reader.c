// SPDX-License-Identifier: MIT
#include <sys/auxv.h>

#include "core/lib/message.h"
#include "drivers/vitals/vitals_parts.h"

u32 scan_numbers(const char **cursor, u64 *numbers, u32 nr)
{
	u32 found = 0;

	memset(numbers, 0, nr * sizeof(*numbers));
	while (found < nr && scan_number(cursor, 10, &numbers[found]))
		found++;
	return found;
}

bool find_number(const char *text, const char *key, u64 *value)
{
	while (!scan_literal(&text, key)) {
		text = strchr(text, '\n');
		if (!text)
			return false;
		text++;
	}
	return scan_number(&text, 10, value);
}

u64 rank_by_value(void *unused, const struct vitals_row *row)
{
	return (u64)row->values[0] ^ BIT(63);
}

static bool is_name_byte(char c)
{
	return (c >= '0' && c <= '9') || ((c | ' ') >= 'a' && (c | ' ') <= 'z') || c == '_' ||
	       c == '-';
}

int vitals_watch(struct vitals_reader *reader, const char *text)
{
	const char *path = text;
	size_t length;

	while (is_name_byte(*path))
		path++;
	length = path - text;
	if (!length || length >= VITALS_NAME_SIZE || !scan_literal(&path, "=") || *path != '/')
		return misuse(
			"cannot watch '%s'\nwrite NAME=/PATH, with up to %d letters, digits, _ and - in the name",
			text, VITALS_NAME_SIZE - 1);
	if (strlen(path) >= SLOW_PATH_SIZE)
		return misuse(
			"cannot watch '%s': the path has more than %d bytes\nwatch a symbolic link to it",
			text, SLOW_PATH_SIZE - 1);
	for (u32 i = 0; i < reader->nr_watches; i++)
		if (!strncmp(reader->watches[i].name, text, length + 1))
			return misuse("two watches are called '%.*s'\nrename one", (int)length,
				      text);
	if (reader->nr_watches == VITALS_WATCHES_MAX)
		return misuse("cannot watch more than %d files\nleave '%s' out", VITALS_WATCHES_MAX,
			      text);
	reader->watches[reader->nr_watches++] = (struct vitals_watch){ text, path, length };
	return 0;
}

int vitals_follow(struct vitals_reader *reader, u32 pid)
{
	struct census_entry *entry = census_add(&reader->census, pid);

	reader->census.follows = true;
	if (!entry)
		return -ENOSPC;
	/* The pid may have been another's at the last reading. */
	*entry = (struct census_entry){ .pid = pid, .followed = true };
	return 0;
}

int vitals_read(struct vitals_reader *reader, struct vitals *out)
{
	struct reading reading = { reader, out, reader->root ?: "", getauxval(AT_PAGESZ) };
	int error;

	vitals_clear(out);
	reader->totals.round++;
	error = read_system_vitals(&reading);
	if (error)
		return error;
	if (!reader->brief)
		read_device_vitals(&reading);
	read_process_vitals(&reading);
	/* Last, so that a wait does not part the counters from the uptime. */
	if (!reader->brief)
		read_slow_vitals(&reading);
	vitals_copy(&reader->last, out);
	return 0;
}
