// SPDX-License-Identifier: MIT
#include "drivers/vitals/census.h"

#include "core/lib/scan.h"
#include "drivers/kernel/file.h"

static u32 place_of(const struct census *census, u32 pid)
{
	u32 low = 0, high = census->nr;

	while (low < high) {
		u32 middle = (low + high) / 2;

		if (census->entries[middle].pid < pid)
			low = middle + 1;
		else
			high = middle;
	}
	return low;
}

struct census_entry *census_find(struct census *census, u32 pid)
{
	u32 at = place_of(census, pid);

	return at < census->nr && census->entries[at].pid == pid ? &census->entries[at] : NULL;
}

struct census_entry *census_add(struct census *census, u32 pid)
{
	u32 at = place_of(census, pid);
	struct census_entry *entry = &census->entries[at];

	if (at < census->nr && entry->pid == pid)
		return entry;
	if (census->nr == CENSUS_MAX)
		return NULL;
	memmove(entry + 1, entry, (census->nr++ - at) * sizeof(*entry));
	*entry = (struct census_entry){ .pid = pid };
	return entry;
}

static int take_entry(void *context, const char *name)
{
	struct census *census = context;
	struct census_entry *entry;
	u64 pid;

	if (!parse_number(name, &pid))
		return 0;
	entry = census_add(census, pid);
	if (entry)
		entry->listed = true;
	else
		census->left_out++;
	return 0;
}

void census_take(struct census *census, const char *root)
{
	u32 kept = 0;

	census->left_out = 0;
	/* A list that could not be read does not mean that all have ended. */
	bool failed = file_each_entry(take_entry, census, "%s/proc", root);

	for (u32 i = 0; i < census->nr; i++) {
		if (!failed && !census->entries[i].listed)
			continue;
		census->entries[kept] = census->entries[i];
		census->entries[kept++].listed = false;
	}
	census->nr = kept;
}

/* Children mostly come after their parents, so one pass usually finds all. */
void census_spread(struct census *census)
{
	for (bool found = true; found;) {
		found = false;
		for (u32 i = 0; i < census->nr; i++) {
			struct census_entry *entry = &census->entries[i];
			const struct census_entry *parent = census_find(census, entry->parent);

			if (!entry->followed && parent && parent->followed)
				found = entry->followed = true;
		}
	}
}
