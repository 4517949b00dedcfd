// SPDX-License-Identifier: MIT
/* Which incident goes when they have filled their share. */
#include "drivers/sink/ring/tiered_ring.h"

/* The lowest goes first and, among equals, the oldest. */
enum worth {
	WORTH_REPEAT,
	WORTH_UNKNOWN, /* its head is damaged */
	WORTH_FIRST,   /* of its kind; only another first takes its place */
};

#define for_each_incident_slot(slot, slots)                                                      \
	for (struct slot *slot = (slots)->table; slot < (slots)->table + (slots)->count; slot++) \
		if (slot->use == SLOT_INCIDENT)

static bool has_kind_before(struct slots *slots, u32 kind, u32 incident)
{
	for_each_incident_slot(slot, slots) if (slot->has_head && slot->kind == kind &&
						slot->incident < incident) return true;
	return false;
}

static enum worth worth_of(struct slots *slots, const struct slot *slot)
{
	if (!slot->has_head)
		return WORTH_UNKNOWN;
	return has_kind_before(slots, slot->kind, slot->incident) ? WORTH_REPEAT : WORTH_FIRST;
}

/* One incident may have half of the share, or two slots. */
u32 eviction_room(struct slots *slots, u32 kind)
{
	u32 share = tier_share(slots, SLOT_INCIDENT), room = share;

	if (has_kind_before(slots, kind, UINT32_MAX))
		for_each_incident_slot(slot, slots)
			room -= room && worth_of(slots, slot) == WORTH_FIRST;
	return min(room, max(share / 2, 2));
}

/* From its end, so that a power cut leaves a part that can be read. */
int evict_incident(struct tiered_ring *self, struct slot *slot)
{
	struct tier_log *log = &self->logs[SLOT_INCIDENT];
	struct slots *slots = &self->slots;
	u32 incident = slot->incident;
	struct slot *older;
	int error = 0;

	if (!slot->has_head)
		return tier_log_free_slot(log, slot);
	for (slot = slot_before(slots, SLOT_INCIDENT, NULL); slot && !error; slot = older) {
		older = slot_before(slots, SLOT_INCIDENT, slot);
		if (slot->incident == incident)
			error = tier_log_free_slot(log, slot);
	}
	return error;
}

static struct slot *choose_victim(struct tiered_ring *self)
{
	enum worth least = WORTH_FIRST;
	struct slot *victim = NULL;

	for_each_incident_slot(slot, &self->slots)
	{
		enum worth worth = worth_of(&self->slots, slot);

		if (slot->has_head && slot->incident == self->incident.number)
			continue;
		if (!victim || worth < least || (worth == least && slot->serial < victim->serial)) {
			victim = slot;
			least = worth;
		}
	}
	return victim;
}

int evict_for_one_slot(struct tiered_ring *self)
{
	struct slots *slots = &self->slots;
	struct slot *victim;
	int error = 0;

	while (!error && slots_count(slots, SLOT_INCIDENT) >= tier_share(slots, SLOT_INCIDENT) &&
	       (victim = choose_victim(self)))
		error = evict_incident(self, victim);
	return error;
}
