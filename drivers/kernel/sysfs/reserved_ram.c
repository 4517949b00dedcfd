// SPDX-License-Identifier: MIT
/*
 * x86, arm64 and RISC-V list such a region in /proc/iomem. On 32-bit Arm and MIPS it is only a hole
 * there, as a device's registers may be too, so the device tree must say what it is.
 */
#include "drivers/kernel/sysfs/reserved_ram.h"

#include "core/lib/scan.h"
#include "drivers/kernel/file.h"

#define NODES "/sys/firmware/devicetree/base/reserved-memory"

#define CELL_SIZE sizeof(u32)
#define CELLS_MAX 2
/* In the reg of one node. */
#define RANGES_MAX 16

struct region {
	u64 first, last;
	bool has_addresses; /* /proc/iomem shows zeros to the unprivileged */
	bool is_in_use;
};

/* An indented line lies within System RAM or a bus window, so only the outer ones count. */
static int is_listed_as_reserved(void *context, const char *line)
{
	struct region *region = context;
	u64 first, last;

	if (line[0] == ' ' || !scan_number(&line, 16, &first) || !scan_literal(&line, "-") ||
	    !scan_number(&line, 16, &last))
		return 0;
	region->has_addresses |= last != 0;
	region->is_in_use |= first <= region->last && region->first <= last;
	return first <= region->first && region->last <= last &&
	       (scan_literal(&line, " : Reserved") || scan_literal(&line, " : reserved"));
}

static u64 big_endian(const u8 *bytes, size_t size)
{
	u64 value = 0;

	while (size--)
		value = value << 8 | *bytes++;
	return value;
}

/* In bytes; 0 if the count is missing or too large. */
static size_t size_of_cells(const char *property)
{
	u8 cell[CELL_SIZE + 1];
	u64 count;

	if (file_read(cell, sizeof(cell), NODES "/%s", property) != CELL_SIZE)
		return 0;
	count = big_endian(cell, CELL_SIZE);
	return count <= CELLS_MAX ? count * CELL_SIZE : 0;
}

static bool is_enabled_and_unmapped(const char *node)
{
	char status[sizeof("ok")];

	return !file_read(status, sizeof(status), NODES "/%s/no-map", node) &&
	       (file_read(status, sizeof(status), NODES "/%s/status", node) < 0 ||
		!strcmp(status, "ok"));
}

static int node_holds(void *context, const char *node)
{
	const struct region *region = context;
	size_t address_size = size_of_cells("#address-cells");
	size_t length_size = size_of_cells("#size-cells"), step = address_size + length_size;
	u8 reg[CELL_SIZE * CELLS_MAX * 2 * RANGES_MAX + 1];
	int size = file_read(reg, sizeof(reg), NODES "/%s/reg", node);

	if (size < 0 || !address_size || !length_size || !is_enabled_and_unmapped(node))
		return 0;
	for (size_t at = 0; at + step <= (size_t)size; at += step) {
		u64 start = big_endian(reg + at, address_size);

		if (start <= region->first &&
		    region->last - start < big_endian(reg + at + address_size, length_size))
			return 1;
	}
	return 0;
}

/* The kernel ignores a node that overlaps its own image, so a node alone is not enough either. */
bool ram_is_reserved(u64 first, u64 last)
{
	struct region region = { first, last };
	int listed = file_each_line(is_listed_as_reserved, &region, "/proc/iomem");

	return listed > 0 || (!listed && region.has_addresses && !region.is_in_use &&
			      file_each_entry(node_holds, &region, NODES) > 0);
}
