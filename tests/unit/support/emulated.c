/* SPDX-License-Identifier: MIT */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

#include <cmocka.h>

#include "tests/unit/support/emulated.h"

#define SECTOR 512

const struct geometry disk_geometry = { "disk", MEDIUM_BLOCK_DEVICE, 96 * KIB, FILE_WRITE_UNIT };
const struct geometry nor_geometry = { "nor", MEDIUM_FLASH, 96 * KIB, 1, 16 * KIB };
/* The first, a middle and the last erase unit are bad. */
const struct geometry nand_geometry = { "nand", MEDIUM_FLASH, 128 * KIB, 2 * KIB, 16 * KIB, 0x89 };
const struct geometry ram_geometry = { "ram", MEDIUM_MEMORY, 64 * KIB, 1 };

static struct emulated *device_of(const struct medium *medium)
{
	return container_of(medium, struct emulated, medium);
}

static bool is_bad(const struct medium *medium, u64 offset)
{
	u64 index = offset / medium->erase_unit;

	return index < 64 && device_of(medium)->geometry.bad & BIT(index);
}

static bool fails(unsigned int *count)
{
	return *count && (*count)--;
}

static void perform(struct emulated *device, u64 offset, size_t size, u32 unit)
{
	u64 end = ALIGN_UP(offset + size, unit), total = device->medium.size;
	u64 ahead = (end + total - device->position % total) % total;

	device->position += ahead;
	device->odometer = max(device->odometer, device->position);
	memset(device->touched + offset / SECTOR, true,
	       (offset + size - 1) / SECTOR - offset / SECTOR + 1);
	if (device->during)
		device->during(device, device->context);
	if (!device->medium.sync) {
		memcpy(device->durable + offset, device->bytes + offset, size);
		memset(device->touched, false, total / SECTOR);
	}
}

static int read_bytes(const struct medium *medium, u64 offset, void *bytes, size_t size)
{
	assert_true(offset + size <= medium->size);
	memcpy(bytes, device_of(medium)->bytes + offset, size);
	device_of(medium)->bytes_read += size;
	return 0;
}

static void check_flash_write(const struct medium *medium, u64 offset, size_t size)
{
	const u8 *at = device_of(medium)->bytes + offset;
	size_t rest = medium->erase_unit - offset % medium->erase_unit;

	assert_false(is_bad(medium, offset));
	assert_int_equal(offset % medium->write_unit, 0);
	assert_int_equal(size % medium->write_unit, 0);
	assert_true(size <= rest);
	/* Each page is written once, and in order. */
	assert_true(at[0] == 0xff && !memcmp(at, at + 1, rest - 1));
}

static int write_bytes(const struct medium *medium, u64 offset, const void *bytes, size_t size)
{
	struct emulated *device = device_of(medium);
	bool failed = fails(&device->failing_writes);

	assert_true(size && offset + size <= medium->size);
	if (medium->erase)
		check_flash_write(medium, offset, size);
	memcpy(device->bytes + offset, bytes, failed ? size / 2 : size);
	device->bytes_written += size;
	perform(device, offset, size, medium->erase ? medium->erase_unit : medium->write_unit);
	return failed ? -EIO : 0;
}

static int erase(const struct medium *medium, u64 offset)
{
	struct emulated *device = device_of(medium);

	assert_int_equal(offset % medium->erase_unit, 0);
	assert_false(is_bad(medium, offset));
	if (fails(&device->failing_erases)) {
		device->geometry.bad |= BIT(offset / medium->erase_unit);
		memset(device->bytes + offset, 'B', medium->erase_unit);
		return -EIO;
	}
	memset(device->bytes + offset, 0xff, medium->erase_unit);
	device->erases[offset / medium->erase_unit]++;
	perform(device, offset, medium->erase_unit, medium->erase_unit);
	return 0;
}

static int sync_all(const struct medium *medium)
{
	struct emulated *device = device_of(medium);

	if (fails(&device->failing_syncs))
		return -EIO;
	for (size_t i = 0; i < medium->size / SECTOR; i++)
		if (device->touched[i])
			memcpy(device->durable + i * SECTOR, device->bytes + i * SECTOR, SECTOR);
	memset(device->touched, false, medium->size / SECTOR);
	return 0;
}

struct emulated *emulated_new(const struct geometry *geometry)
{
	struct emulated *device = g_new0(struct emulated, 1);
	bool flash = geometry->kind == MEDIUM_FLASH;

	device->geometry = *geometry;
	device->medium = (struct medium){
		.name = geometry->name,
		.kind = geometry->kind,
		.size = geometry->size,
		.write_unit = geometry->write_unit,
		.erase_unit = geometry->erase_unit,
		.read = read_bytes,
		.write = write_bytes,
		.sync = geometry->kind == MEDIUM_BLOCK_DEVICE ? sync_all : NULL,
		.erase = flash ? erase : NULL,
		.is_bad = flash ? is_bad : NULL,
	};
	device->bytes = memset(g_malloc(geometry->size), medium_blank(&device->medium),
			       geometry->size);
	for (u32 at = 0; flash && at < geometry->size; at += geometry->erase_unit)
		if (is_bad(&device->medium, at))
			memset(device->bytes + at, 'B', geometry->erase_unit);
	device->durable = g_memdup2(device->bytes, geometry->size);
	device->touched = g_new0(bool, geometry->size / SECTOR);
	return device;
}

/* Each sector has its old content, its new one, or a mix of their bits. */
static void tear_sector(u8 *old, const u8 *new, GRand *random, int landed_percent)
{
	u32 mask;

	if (g_rand_int_range(random, 0, 100) < landed_percent) {
		memcpy(old, new, SECTOR);
	} else if (g_rand_boolean(random)) {
		mask = g_rand_int(random);
		for (size_t i = 0; i < SECTOR; i++, mask = mask * 69069 + 1)
			old[i] ^= (old[i] ^ new[i]) & mask >> 24;
	}
}

struct emulated *emulated_cut(const struct emulated *device, GRand *random, bool garbage)
{
	struct emulated *after = emulated_new(&device->geometry);
	int landed_percent = g_rand_int_range(random, 0, 6) * 20;
	u32 size = device->geometry.size, unit = device->geometry.write_unit;

	memcpy(after->bytes, device->durable, size);
	for (u32 at = 0; at < size; at += SECTOR) {
		if (!device->touched[at / SECTOR])
			continue;
		tear_sector(after->bytes + at, device->bytes + at, random, landed_percent);
		if (garbage && device->medium.sync && !g_rand_int_range(random, 0, 64))
			memset(after->bytes + at - at % unit, g_rand_int_range(random, 0, 256),
			       unit);
	}
	memcpy(after->durable, after->bytes, size);
	after->position = device->position;
	after->odometer = device->odometer;
	return after;
}

unsigned int emulated_cuts_wanted(void)
{
	const char *text = g_getenv("MOTE_EMULATED_CUTS");
	guint64 cuts = 0;

	if (text && !g_ascii_string_to_unsigned(text, 10, 0, INT32_MAX, &cuts, NULL))
		fail_msg("MOTE_EMULATED_CUTS is no number");
	return cuts;
}

void emulated_free(struct emulated *device)
{
	g_free(device->bytes);
	g_free(device->durable);
	g_free(device->touched);
	g_free(device);
}
