// SPDX-License-Identifier: MIT
#include "drivers/source/spans/app_ring.h"

#include <fcntl.h>
#include <linux/magic.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/vfs.h>

#include "core/span/span_line.h"

#define LINES_MAX 65536
#define PATIENCE  NSEC_PER_SEC

static size_t size_of(u32 nr_lines)
{
	return sizeof(struct mote_spans_ring) + nr_lines * sizeof(struct mote_spans_line);
}

/* Only memory has seals, so asking for them cannot hang. Huge pages could still raise SIGBUS. */
static bool is_sealed_memory(int fd)
{
	int seals = fcntl(fd, F_GET_SEALS);
	struct statfs system;

	return seals >= 0 && seals & F_SEAL_SHRINK && !fstatfs(fd, &system) &&
	       system.f_type == TMPFS_MAGIC;
}

bool app_ring_map(struct app_ring *ring, int fd)
{
	struct mote_spans_ring *shared;
	struct stat status;
	u32 nr_lines;

	if (!is_sealed_memory(fd) || fstat(fd, &status) || (u64)status.st_size < size_of(1) ||
	    (u64)status.st_size > size_of(LINES_MAX))
		return false;
	nr_lines = ((size_t)status.st_size - size_of(0)) / sizeof(struct mote_spans_line);
	shared = mmap(NULL, size_of(nr_lines), PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
	if (shared == MAP_FAILED)
		return false;
	*ring = (struct app_ring){ shared, status.st_ino, nr_lines };
	if (__atomic_load_n(&shared->magic, __ATOMIC_ACQUIRE) == MOTE_SPANS_MAGIC &&
	    shared->nr_lines == nr_lines) {
		ring->own_pid = shared->pid;
		return true;
	}
	app_ring_unmap(ring);
	return false;
}

void app_ring_unmap(const struct app_ring *ring)
{
	munmap(ring->shared, size_of(ring->nr_lines));
}

static void set_bit(u32 *mask, unsigned int bit, bool on)
{
	if (on)
		__atomic_fetch_or(mask, 1u << bit, __ATOMIC_RELEASE);
	else
		__atomic_fetch_and(mask, ~(1u << bit), __ATOMIC_RELEASE);
}

void app_ring_listen(const struct app_ring *ring, unsigned int recorder, bool in_reach)
{
	set_bit(&ring->shared->out_of_reach, recorder, !in_reach);
	set_bit(&ring->shared->listeners, recorder, true);
}

void app_ring_leave(const struct app_ring *ring, unsigned int recorder)
{
	set_bit(&ring->shared->listeners, recorder, false);
}

bool app_ring_has_listener(const struct app_ring *ring, unsigned int recorder)
{
	return __atomic_load_n(&ring->shared->listeners, __ATOMIC_RELAXED) >> recorder & 1;
}

void app_ring_refresh(struct app_ring *ring)
{
	ring->end = __atomic_load_n(&ring->shared->head, __ATOMIC_ACQUIRE);
	if (ring->end - ring->next > ring->nr_lines) {
		ring->lost += ring->end - ring->next - ring->nr_lines;
		ring->next = ring->end - ring->nr_lines;
	}
}

static bool copy_next(const struct app_ring *ring, struct mote_spans_line *line)
{
	const struct mote_spans_line *lines = (const void *)(ring->shared + 1);
	const struct mote_spans_line *next = &lines[ring->next & (ring->nr_lines - 1)];

	if (__atomic_load_n(&next->sequence, __ATOMIC_ACQUIRE) != ring->next + 1)
		return false;
	memcpy(line, next, sizeof(*line));
	__atomic_thread_fence(__ATOMIC_ACQUIRE);
	return __atomic_load_n(&next->sequence, __ATOMIC_RELAXED) == ring->next + 1;
}

static bool is_overwritten(const struct app_ring *ring)
{
	return __atomic_load_n(&ring->shared->head, __ATOMIC_RELAXED) - ring->next > ring->nr_lines;
}

bool app_ring_read(struct app_ring *ring, u64 now, struct mote_spans_line *line)
{
	for (; ring->next != ring->end; ring->next++, ring->lost++) {
		if (copy_next(ring, line)) {
			ring->next++;
			ring->stalled_since = 0;
			return true;
		}
		if (is_overwritten(ring) || now == NEVER)
			continue;
		ring->stalled_since = ring->stalled_since ?: now;
		if (now - ring->stalled_since < PATIENCE)
			break;
	}
	return false;
}

/* Any user may write spans, but not the marks that a logbook keeps beside the log. */
bool app_ring_text(const struct app_ring *ring, const struct mote_spans_line *line,
		   struct buf *text)
{
	text->verbatim = true;
	buf_printf(text, "%c|%u", line->kind, ring->own_pid);
	if (line->kind != SPAN_LINE_END)
		buf_printf(text, "|%.*s", MOTE_SPANS_NAME_MAX, *line->name ? line->name : "-");
	if (line->kind == SPAN_LINE_COUNTER)
		buf_printf(text, "|%lld", (s64)line->value);
	return line->kind == SPAN_LINE_BEGIN || line->kind == SPAN_LINE_END ||
	       line->kind == SPAN_LINE_COUNTER;
}
