// SPDX-License-Identifier: MIT
/* A worker copies pstore's files, and the loop delivers each once, as "pstore/DATE/NAME". */
#include "core/block/crc32c.h"
#include "core/lib/buf.h"
#include "drivers/kernel/pstore.h"
#include "drivers/source/last_boot.h"
#include "os/worker.h"

/* Without a real-time clock the newest dump cannot be told from the two before it. */
#define COPIES_SIZE  (3 * PSTORE_TAIL + PSTORE_TAIL / 2)
#define MAX_KNOWN    (2 * PSTORE_MAX_FILES)
#define LAST_LOOK_MS 5000

/* The worker's, while it is busy. The copies follow each other, and one of size 0 is left out. */
static struct pstore_list list;
static char copies[COPIES_SIZE];
static u32 sizes[PSTORE_MAX_FILES];
static u32 known[MAX_KNOWN], nr_known; /* checksums of the copies so far */

static struct worker worker;
static struct waker waker;
static bool is_looking, has_said_so;

static bool is_new(u32 checksum)
{
	for (u32 i = 0; i < nr_known; i++)
		if (known[i] == checksum)
			return false;
	if (nr_known == MAX_KNOWN)
		return false;
	known[nr_known++] = checksum;
	return true;
}

/* A known file takes up its room too, or each look would reach further back. */
static void look(struct worker *unused)
{
	size_t room = sizeof(copies);
	char *to = copies;

	pstore_list(&list);
	for (unsigned int i = 0; i < list.count; i++) {
		size_t size = pstore_copy(&list.files[i], to, room);

		sizes[i] = size && is_new(crc32c(to, size)) ? size : 0;
		to += sizes[i];
		room -= size;
	}
}

int pstore_source_start(void)
{
	return plan_wants_last_boot() ? plan_add_own_thread(worker_start(&worker, look)) : 0;
}

bool pstore_source_is_delivered(void)
{
	return has_said_so || !plan_wants_last_boot();
}

static int open_source(struct loop *loop)
{
	waker.fd = worker_fd(&worker);
	if (plan_wants_last_boot())
		loop_add_waker(loop, &waker);
	return 0;
}

static void deliver_file(struct loop *loop, const struct pstore_file *file, const char *bytes,
			 size_t size)
{
	BUF(piece, NOTE_DATA_MAX);
	size_t head;

	buf_printf(&piece, "pstore/%lld%s", file->date, strrchr(file->path, '/'));
	head = piece.length + 1;
	for (size_t done = 0, part; done < size; done += part) {
		part = min(size - done, NOTE_DATA_MAX - head);
		memcpy(piece.text + head, bytes + done, part);
		loop_deliver_note(loop, NOTE_FILE, loop->time, done, size,
				  (struct bytes){ (const u8 *)piece.text, head + part });
		/* This boot may be short, and a power cut empties ramoops. */
		loop_flush_soon(loop);
	}
}

static void deliver(struct loop *loop)
{
	static const char has_looked[] = "pstore=read";
	const char *bytes = copies;
	unsigned int newest = 0;

	is_looking = false;
	/* A small logbook cannot pay for all, so the newest dump goes ahead of the consoles. */
	while (newest < list.count && list.files[newest].kind == PSTORE_CONSOLE)
		bytes += sizes[newest++];
	if (newest < list.count)
		deliver_file(loop, &list.files[newest], bytes, sizes[newest]);
	bytes = copies;
	for (unsigned int i = 0; i < list.count; bytes += sizes[i++])
		if (i != newest)
			deliver_file(loop, &list.files[i], bytes, sizes[i]);
	if (!has_said_so)
		loop_deliver_note(loop, NOTE_INFO, loop->time, 0, 0,
				  (struct bytes){ (const u8 *)has_looked, strlen(has_looked) });
	has_said_so = true;
}

static void tick(struct loop *loop)
{
	static u64 due_at;

	if (waker.ready && worker_is_idle(&worker) && is_looking)
		deliver(loop);
	if (plan_wants_last_boot() && !is_looking && last_boot_look_is_due(loop, &due_at)) {
		is_looking = true;
		worker_wake(&worker);
	}
}

static void finish(struct loop *loop)
{
	if (is_looking && worker_wait(&worker, LAST_LOOK_MS))
		deliver(loop);
}

const struct source pstore_source = {
	.open = open_source,
	.tick = tick,
	.finish = finish,
};
