// SPDX-License-Identifier: MIT
#include "core/loop/merge.h"

void merge_pass(struct merge *merge, u64 limit)
{
	struct merge_slot *slots = merge->slots, *end = slots + merge->nr_lanes;

	for (struct merge_slot *slot = slots; slot < end; slot++)
		slot->head = slot->lane->peek(slot->lane);

	for (struct merge_slot *oldest = slots; oldest < end; oldest = slots) {
		u64 until = limit;

		for (struct merge_slot *slot = slots + 1; slot < end; slot++) {
			until = min(until, max(slot->head, oldest->head));
			if (slot->head < oldest->head)
				oldest = slot;
		}
		if (oldest->head > limit)
			break;
		/* Records come in bursts, so stay with a lane until another's turn comes. */
		do {
			oldest->lane->take(oldest->lane);
			oldest->head = oldest->lane->peek(oldest->lane);
		} while (oldest->head <= until);
	}

	for (struct merge_slot *slot = slots; slot < end; slot++)
		if (slot->lane->rest)
			slot->lane->rest(slot->lane);
}
