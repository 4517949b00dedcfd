/* SPDX-License-Identifier: MIT */
#include <fcntl.h>
#include <linux/magic.h>
#include <string.h>
#include <sys/statfs.h>
#include <unistd.h>

#include "core/lib/message.h"
#include "core/lib/scan.h"
#include "drivers/sink/ring/ring_sink.h"

static struct tiered_ring *tiers_in(struct ring_sink *self)
{
	return IS_ENABLED(CONFIG_RING_TIERS) && self->has_tiers ? self->tiered : NULL;
}

static u64 travelled(struct ring_sink *self)
{
	return tiers_in(self) ? tiered_travelled(self->tiered) : self->ring.travelled;
}

static int flush_ring(struct ring_sink *self)
{
	return tiers_in(self) ? tiered_flush(self->tiered) : ring_flush(&self->ring);
}

static void ring_sink_close(struct sink *sink, bool discard)
{
	struct ring_sink *self = container_of(sink, struct ring_sink, sink);

	if (tiers_in(self) && self->tiered->is_started && !self->has_failed)
		tiered_stop(self->tiered);
	/* The lock is held to the end, so no other mote has begun to use the file. */
	if (discard && self->was_empty &&
	    (self->created ? unlink(self->medium.name) : ftruncate(self->medium.fd, 0)))
		say("'%s' is left behind: %m", self->medium.name);
	medium_close(&self->medium);
}

/* Directly in /dev: below it there are real file systems, such as /dev/shm. */
static bool is_device_path(const char *path)
{
	return scan_literal(&path, "/dev/") && !strchr(path, '/');
}

static bool wants_tiers(const struct sink_settings *settings)
{
	return IS_ENABLED(CONFIG_RING_TIERS) && (settings->keep || settings->logbook_bytes);
}

static int check_logbook(const struct ring_sink *self)
{
	const struct medium *medium = &self->medium;

	if (!wants_tiers(&self->settings))
		return 0;
	return ring_check_logbook(&self->settings, medium->size, medium->erase_unit,
				  !self->was_empty);
}

static int attach_medium(struct ring_sink *self, u64 size, u32 *recording)
{
	struct medium *medium = &self->medium;

	if (!IS_ENABLED(CONFIG_RING_DEVICE) || medium->kind == MEDIUM_FILE)
		return ring_open_file(&self->ring, medium, size, recording) ?: check_logbook(self);
	medium->size -= medium->size % medium->write_unit;
	/* First, so that no device is formatted in vain. */
	return check_logbook(self) ?:
		       ring_open_device(&self->ring, medium, self->settings.format_device,
					recording);
}

/* Finds or makes the ring on the open medium. A new file gets @size bytes. */
static int attach(struct ring_sink *self, u64 size, u32 *recording)
{
	const struct ring_state *found = &self->ring.found;
	int error = attach_medium(self, size, recording) ?: ring_guard(&self->ring);

	self->has_tiers = false;
	if (error || !(found->has_tiers || wants_tiers(&self->settings)))
		return error;
	if (!IS_ENABLED(CONFIG_RING_TIERS))
		return not_built("a ring with a logbook", "RING_TIERS");
	/* The recording that a new file interrupts has not ended. */
	error = tiered_open(self->tiered, &self->medium, found, !self->recording);
	self->has_tiers = !error;
	self->tiered->detail_in_ram = self->settings.detail_in_ram;
	*recording = self->tiered->slots.recording + 1;
	return error;
}

static int open_ring(struct ring_sink *self, const struct sink_settings *settings, u32 *recording)
{
	int error;

	self->created = medium_kind(settings->path, NULL) == MEDIUM_FILE &&
			access(settings->path, F_OK);
	/* A device that has not appeared must not become a file in the RAM behind /dev. */
	if (self->created && is_device_path(settings->path))
		return fail(ENODEV, "there is no device '%s'", settings->path);
	error = medium_open(&self->medium, settings->path,
			    O_RDWR | (self->created ? O_CREAT | O_EXCL : 0), settings->size);
	if (error)
		return error;

	self->was_empty = self->medium.kind == MEDIUM_FILE && !self->medium.size;
	error = attach(self, settings->size ?: RING_SIZE_DEFAULT, recording);
	if (error)
		ring_sink_close(&self->sink, true);
	return error;
}

/* Goes on in a whole ring, if the file has ceased to be one. */
static int follow_file(struct ring_sink *self, bool by_name)
{
	struct medium *medium = &self->medium;
	enum file_change change = ring_watch_check(&self->watch, medium, by_name);
	u32 ours = self->recording + self->renumbered_by, next = 0;
	struct open_incident incident = tiers_in(self) ? self->tiered->incident :
							 (struct open_incident){};
	u64 size = medium->size;
	int rescued, error;

	if (!change)
		return 0;
	if (!IS_ENABLED(CONFIG_RING_RECOVERY))
		return fail(ESTALE, "the ring '%s' was %s\nstart mote again", medium->name,
			    file_change_name(change));
	say("the ring '%s' was %s; going on under that name", medium->name,
	    file_change_name(change));
	self->was_empty = false;
	error = change == FILE_TRUNCATED ? 0 : flush_ring(self);
	rescued = error ?: ring_watch_follow(&self->watch, medium, change);
	error = min(rescued, 0) ?: attach(self, size, &next);
	if (!error && change == FILE_TRUNCATED && medium->size < size)
		error = ring_restore_size(medium, size) ?: attach(self, size, &next);
	if (error)
		return error;
	if (next > ours + (rescued || change == FILE_TRUNCATED))
		self->renumbered_by += next - ours;
	self->ring.data_lost = !rescued;
	return tiers_in(self) && incident.is_open ? incident_open(self->tiered, incident.kind) : 0;
}

/* Wear is the way that the ring travels, so padding and skipped ends of erase units count. */
static int finish(struct ring_sink *self, u64 before, int error)
{
	bool lost = self->ring.data_lost;

	self->ring.data_lost = false;
	lost |= tiers_in(self) && tiered_take_data_lost(self->tiered);
	self->has_failed |= error < 0;
	pace_spend(&self->pace, travelled(self) - before);
	return error ?: lost ? SINK_DATA_LOST : 0;
}

static int ring_sink_write(struct sink *sink, const struct block *block, size_t size)
{
	struct ring_sink *self = container_of(sink, struct ring_sink, sink);
	struct block renumbered;
	u64 before;
	int error;

	pace_wait(&self->pace);
	self->recording = block->header.recording;
	/* A write near its end would give a truncated file its size back, and hide the loss. */
	error = follow_file(self, false);
	if (IS_ENABLED(CONFIG_RING_RECOVERY) && self->renumbered_by) {
		block = memcpy(&renumbered, block, size);
		renumbered.header.recording += self->renumbered_by;
		block_seal(&renumbered);
	}
	before = travelled(self);
	if (!error)
		error = tiers_in(self) ? tiered_write(self->tiered, block, size) :
					 ring_write(&self->ring, block, size);
	return finish(self, before, error);
}

static int ring_sink_flush(struct sink *sink)
{
	struct ring_sink *self = container_of(sink, struct ring_sink, sink);
	int error = follow_file(self, true);
	u64 before = travelled(self);

	return finish(self, before, error ?: flush_ring(self));
}

static int ring_sink_begin_incident(struct sink *sink, u32 kind, u32 sequence)
{
	struct ring_sink *self = container_of(sink, struct ring_sink, sink);
	int error = follow_file(self, false);
	u64 before = travelled(self);

	return finish(self, before, error ?: incident_begin(self->tiered, kind, sequence));
}

static int ring_sink_end_incident(struct sink *sink)
{
	struct ring_sink *self = container_of(sink, struct ring_sink, sink);
	int error = follow_file(self, false);
	u64 before = travelled(self);

	return finish(self, before, error ?: incident_end(self->tiered));
}

static void offer_tiers(struct ring_sink *self)
{
	const struct slots *slots = &self->tiered->slots;
	struct sink *sink = &self->sink;

	tiered_describe(self->tiered, &sink->traits);
	if (wants_tiers(&self->settings)) {
		sink->begin_incident = ring_sink_begin_incident;
		sink->end_incident = ring_sink_end_incident;
		return;
	}
	sink->traits.capacity = (u64)tier_share(slots, SLOT_DETAIL) * slots->size;
	sink->traits.segment_time = 0;
	say("'%s' keeps its logbook and incidents, so this recording can count on %llu KiB\n"
	    "add --keep to go on with the logbook",
	    self->medium.name, sink->traits.capacity / KIB);
}

static bool is_in_ram(const struct medium *medium)
{
	struct statfs status;

	return medium->kind == MEDIUM_FILE && !fstatfs(medium->fd, &status) &&
	       (status.f_type == TMPFS_MAGIC || (u32)status.f_type == RAMFS_MAGIC);
}

int ring_sink_open(struct ring_sink *self, const struct sink_settings *settings)
{
	struct sink_traits *traits = &self->sink.traits;
	const struct medium *medium = &self->medium;
	u64 size = settings->size;
	int error;

	self->sink = (struct sink){ .write = ring_sink_write,
				    .flush = ring_sink_flush,
				    .close = ring_sink_close };
	self->settings = *settings;
	self->recording = 0;
	self->has_tiers = self->has_failed = false;
	error = open_ring(self, settings, &traits->recording);
	if (error)
		return error;
	self->recording = traits->recording;
	self->renumbered_by = 0;
	ring_watch_start(&self->watch, settings->path);

	if (size && size - size % FILE_WRITE_UNIT != medium->size)
		say("ignoring --size: the ring '%s' already has %llu bytes", medium->name,
		    medium->size);
	if (IS_ENABLED(CONFIG_TRIGGERS) && settings->must_last && is_in_ram(medium))
		say("'%s' is on a tmpfs, so a reboot or a power cut loses all of it\n"
		    "name an output on storage",
		    medium->name);
	ring_describe(medium->size, traits);
	traits->write_unit = medium->write_unit;
	traits->block_flags = BLOCK_RING;
	if (IS_ENABLED(CONFIG_SINK_RAM) && medium->kind == MEDIUM_MEMORY)
		traits->flush_time = RAM_FLUSH_TIME;
	if (tiers_in(self))
		offer_tiers(self);
	pace_start(&self->pace, traits, settings->max_write_rate);
	return 0;
}
