// SPDX-License-Identifier: MIT
/*
 * An application's ring, which any user may have written, on its way to the logbook. The input is
 * the ring's head, and then its lines.
 */
#include <fcntl.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

#include "core/span/span_digest.h"
#include "drivers/source/spans/app_ring.h"

#define PASSES 3

static struct span_digest digest;

/* What gets a ring past the reader's first check is put right. */
static int make_ring(const u8 *data, size_t size)
{
	struct mote_spans_ring ring = { MOTE_SPANS_MAGIC };
	int fd = memfd_create(MOTE_SPANS_MEMFD, MFD_ALLOW_SEALING);

	memcpy(&ring.head, data, sizeof(ring.head));
	size -= sizeof(ring.head);
	ring.nr_lines = size / sizeof(struct mote_spans_line);
	if (write(fd, &ring, sizeof(ring)) != sizeof(ring) ||
	    write(fd, data + sizeof(ring.head), size) != (ssize_t)size ||
	    fcntl(fd, F_ADD_SEALS, F_SEAL_SHRINK))
		abort();
	return fd;
}

static void take_line(const struct app_ring *ring, const struct mote_spans_line *line)
{
	struct note_storage storage;
	struct span_line parsed;
	struct record record;
	BUF(text, APP_TEXT_MAX);

	if (!app_ring_text(ring, line, &text))
		return;
	note_build(&record, &storage, NOTE_MARK, line->time, 1, line->tid, text.text, text.length);
	/* Whatever is no span would be kept as a user's mark. */
	if (!span_line_read(&record, &parsed) || !span_digest_observe(&digest, &record))
		abort();
}

/* Each index is passed once, as a line or as a loss, and a pass ends within one lap. */
static void read_pass(struct app_ring *ring, u64 now)
{
	struct mote_spans_line line;
	u32 first = ring->next, count = 0;

	ring->lost = 0;
	app_ring_refresh(ring);
	for (; app_ring_read(ring, now, &line); count++)
		take_line(ring, &line);
	if (count > ring->nr_lines || ring->lost + count != ring->next - first)
		abort();
}

static void check_kept(void *unused, struct record *note, const struct kept_span *kept)
{
	if (!kept->name[0] || strlen(kept->name) > SPAN_NAME_MAX)
		abort();
}

int LLVMFuzzerTestOneInput(const u8 *data, size_t size)
{
	struct app_ring ring;
	int fd;

	if (size < sizeof(u32))
		return 0;
	fd = make_ring(data, size);
	if (app_ring_map(&ring, fd)) {
		digest = (struct span_digest){ 0 };
		for (u64 pass = 1; pass <= PASSES; pass++)
			read_pass(&ring, pass < PASSES ? pass * NSEC_PER_SEC : NEVER);
		if (ring.next != ring.end)
			abort();
		while (span_digest_take(&digest, NSEC_PER_SEC, check_kept, NULL))
			;
		app_ring_unmap(&ring);
	}
	close(fd);
	return 0;
}
