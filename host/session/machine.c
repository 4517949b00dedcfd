// SPDX-License-Identifier: MIT
#include "host/session/machine.h"

#include "host/symbols/intern.h"

#define LINE_SIZE 64

/* The bytes of one line of kernel code that have been patched. */
struct patch {
	u64 line;  /* its address over LINE_SIZE */
	u64 known; /* a bit for each */
	u8 bytes[LINE_SIZE];
};

struct named {
	u64 id;
	const void *meaning;
};

static bool was_made_here(const struct session *session)
{
	const char *boot_id = session_info(session, "boot_id");
	g_autofree char *own = NULL;

	if (!boot_id)
		return !g_strcmp0(session_info(session, "hostname"), g_get_host_name());
	return g_file_get_contents("/proc/sys/kernel/random/boot_id", &own, NULL, NULL) &&
	       g_str_equal(g_strchomp(own), boot_id);
}

static struct machine *machine_new(const struct session *session)
{
	const char *name = session_info(session, "machine");
	struct machine *machine = g_new(struct machine, 1);

	*machine = (struct machine){
		.abi = name ? arch_find(name) : NULL,
		.kernel = kernel_new(session->kernel_symbols),
		.vdsos = { image_of_vdso(session_file(session, "vdso")),
			   image_of_vdso(session_file(session, "vdso32")) },
		.is_this_host = was_made_here(session),
		.threads = number_table_new(thread_free),
		.cgroups = number_table_new(g_free),
		.patches = number_table_new(g_free),
		.aux_events = number_table_new(g_free),
	};
	return machine;
}

static void free_one(struct machine *machine)
{
	keep_account(-machine->accounted);
	kernel_free(machine->kernel);
	g_hash_table_unref(machine->threads);
	g_hash_table_unref(machine->cgroups);
	g_hash_table_unref(machine->patches);
	g_hash_table_unref(machine->aux_events);
	g_free(machine);
}

void machine_free(struct session *session)
{
	g_clear_pointer(&session->machine, free_one);
	g_clear_pointer(&session->logbook_machine, free_one);
}

void machine_reset(struct session *session)
{
	machine_free(session);
	session->time = session->offset = 0;
	session->machine = machine_new(session);
	if (session_recording(session)->logbook)
		session->logbook_machine = machine_new(session);
}

void machine_swap(struct session *session)
{
	struct machine *machine = session->machine;

	session->machine = session->logbook_machine;
	session->logbook_machine = machine;
}

void *machine_entry(struct machine *machine, GHashTable *table, u64 key, size_t size)
{
	u64 *entry = g_hash_table_lookup(table, &key);

	if (!entry) {
		/* The table and the allocator take about as much again. */
		keep_account(2 * (s64)size);
		machine->accounted += 2 * (s64)size;
		entry = g_malloc0(size);
		*entry = key;
		g_hash_table_add(table, entry);
	}
	return entry;
}

static void set_meaning(struct machine *machine, GHashTable *table, const struct record *record,
			const void *meaning)
{
	struct named *named = machine_entry(machine, table, *(const u64 *)record->body.at,
					    sizeof(*named));

	named->meaning = meaning;
}

static const void *meaning_of(GHashTable *table, u64 id)
{
	const struct named *named = g_hash_table_lookup(table, &id);

	return named ? named->meaning : NULL;
}

void act_on_cgroup(struct session *session, const struct record *record)
{
	set_meaning(session->machine, session->machine->cgroups, record,
		    printable(record_string(record, sizeof(u64)), SIZE_MAX));
}

const char *session_cgroup(const struct session *session, u64 id)
{
	return meaning_of(session->machine->cgroups, id);
}

void act_on_aux_output(struct session *session, const struct record *record)
{
	set_meaning(session->machine, session->machine->aux_events, record, record->event);
}

const struct event *machine_aux_event(const struct machine *machine, u64 id)
{
	return meaning_of(machine->aux_events, id);
}

const struct text_poke_body *text_poke_of(const struct record *record)
{
	const struct text_poke_body *poke = (const void *)record->body.at;
	size_t size = offsetof(struct text_poke_body, bytes) + poke->old_size + poke->new_size;

	return size <= record->body.size ? poke : NULL;
}

void act_on_text_poke(struct session *session, const struct record *record)
{
	const struct text_poke_body *poke = text_poke_of(record);
	struct machine *machine = session->machine;
	struct patch *patch = NULL;

	for (unsigned int i = 0; poke && i < poke->new_size; i++) {
		u64 address = poke->address + i;

		if (!patch || address % LINE_SIZE == 0)
			patch = machine_entry(machine, machine->patches, address / LINE_SIZE,
					      sizeof(*patch));
		patch->bytes[address % LINE_SIZE] = poke->bytes[poke->old_size + i];
		patch->known |= BIT(address % LINE_SIZE);
	}
}

size_t session_patched_text(const struct session *session, u64 address, u8 *bytes, size_t size)
{
	size_t done = 0;

	for (; done < size; done++, address++) {
		u64 line = address / LINE_SIZE;
		const struct patch *patch = g_hash_table_lookup(session->machine->patches, &line);

		if (!patch || !(patch->known & BIT(address % LINE_SIZE)))
			break;
		bytes[done] = patch->bytes[address % LINE_SIZE];
	}
	return done;
}
