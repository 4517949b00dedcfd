// SPDX-License-Identifier: MIT
#include "drivers/describe/file_ids.h"

#include <limits.h>

#include "drivers/describe/warnings.h"
#include "drivers/kernel/proc/build_id.h"
#include "os/clock.h"
#include "os/worker.h"

#define WAIT_MS 500
/* Most processes map the same few libraries. An inode may be reused, so an answer soon expires. */
#define NR_ANSWERS  61
#define ANSWER_TIME NSEC_PER_SEC

struct answer {
	union file_id inode, id;
	u64 expires;
	bool found;
};

static struct worker worker;
/* The worker's, while it is busy. */
static struct mmap2_body asked;
static char asked_path[PATH_MAX];
static bool was_found;
static struct answer answers[NR_ANSWERS];

static void read_file(struct worker *unused)
{
	was_found = build_id_of_mapping(&asked, asked_path, &asked.file);
}

int file_ids_start(void)
{
	return worker_start(&worker, read_file);
}

static bool ask(const struct mmap2_body *body, const char *path)
{
	static bool has_warned;
	size_t length = strnlen(path, sizeof(asked_path) - 1);

	if (!worker_is_idle(&worker))
		return false;
	asked = *body;
	memcpy(asked_path, path, length);
	asked_path[length] = '\0';
	worker_wake(&worker);
	if (worker_wait(&worker, WAIT_MS))
		return true;
	if (!has_warned)
		warning_add("some mappings have no build id, as reading '%s' was slow", path);
	has_warned = true;
	return false;
}

bool file_id_find(struct mmap2_body *body, const char *path)
{
	struct answer *answer = &answers[body->file.inode % NR_ANSWERS];
	u64 now;

	if (!IS_ENABLED(CONFIG_BUILD_ID_THREAD))
		return build_id_of_mapping(body, path, &body->file);
	if (!body->file.inode)
		return false;
	now = clock_read(CLOCK_MONOTONIC);
	if (now >= answer->expires || memcmp(&answer->inode, &body->file, sizeof(body->file))) {
		if (!ask(body, path))
			return false;
		*answer = (struct answer){ body->file, asked.file, now + ANSWER_TIME, was_found };
	}
	if (answer->found)
		body->file = answer->id;
	return answer->found;
}
