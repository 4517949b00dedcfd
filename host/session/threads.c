// SPDX-License-Identifier: MIT
/* Threads, their names and the address spaces of their processes. */
#include <stdio.h>
#include <string.h>

#include "host/session/machine.h"

struct thread {
	u64 key;
	struct task task;
	bool has_comm_record; /* side-band records have named it */
	struct space *space;  /* where it is the leader */
};

void thread_free(void *entry)
{
	struct thread *thread = entry;

	space_release(thread->space);
	g_free(thread);
}

static void forget_name(struct thread *thread)
{
	char name[COMM_SIZE] = "swapper";

	if (thread->task.tid)
		snprintf(name, sizeof(name), ":%d", (s32)thread->task.tid);
	thread->task.comm = printable(name, sizeof(name));
	thread->task.named = thread->has_comm_record = !thread->task.tid;
}

static struct thread *thread_of(struct session *session, u32 tid)
{
	struct machine *machine = session->machine;
	struct thread *thread = machine_entry(machine, machine->threads, tid, sizeof(*thread));

	if (!thread->task.comm) {
		thread->task.pid = thread->task.tid = tid;
		forget_name(thread);
	}
	return thread;
}

const struct task *session_task(struct session *session, u32 pid, u32 tid)
{
	struct thread *thread = thread_of(session, tid);

	if (pid != UNKNOWN_ID)
		thread->task.pid = pid;
	return &thread->task;
}

struct space **process_space(struct session *session, u32 pid)
{
	return &thread_of(session, pid)->space;
}

void session_suggest_comm(struct session *session, u32 tid, const char *comm, size_t size)
{
	struct thread *thread = thread_of(session, tid);

	if (thread->has_comm_record || !size || !*comm)
		return;
	thread->task.comm = printable(comm, size);
	thread->task.named = true;
}

static void set_space(struct space **space, struct space *shared)
{
	struct space *old = *space;

	*space = space_share(shared);
	space_release(old);
}

void act_on_comm(struct session *session, const struct record *record)
{
	const struct comm_body *body = (const void *)record->body.at;
	struct thread *thread = thread_of(session, body->tid);

	thread->task.pid = body->pid;
	thread->task.comm = printable(body->comm, SIZE_MAX);
	thread->task.named = thread->has_comm_record = true;
	if (record->misc & PERF_RECORD_MISC_COMM_EXEC)
		set_space(process_space(session, body->pid), NULL);
}

void act_on_fork(struct session *session, const struct record *record)
{
	const struct task_body *body = (const void *)record->body.at;
	const struct thread *parent = thread_of(session, body->ptid);
	struct thread *child = thread_of(session, body->tid);

	child->task.pid = body->pid;
	/* A task that was found running has its own name and mappings recorded. */
	if (record->misc & PERF_RECORD_MISC_FORK_EXEC)
		return;
	if (parent->task.named) {
		child->task.comm = parent->task.comm;
		child->task.named = true;
		child->has_comm_record = parent->has_comm_record;
	} else {
		forget_name(child);
	}
	if (body->pid != body->ppid)
		set_space(process_space(session, body->pid), *process_space(session, body->ppid));
}

const struct frame *session_frame(struct session *session, const struct task *task, u64 address)
{
	const struct frame *frame = task ? space_frame(*process_space(session, task->pid),
						       address) :
					   kernel_frame(session->machine->kernel, address);

	while (frame->inlined_into)
		frame = frame->inlined_into;
	return frame;
}

const char *session_kernel_function(struct session *session, u64 address)
{
	const struct frame *frame = session_frame(session, NULL, address);
	char number[sizeof("0xffffffffffffffff")];

	if (frame->named)
		return frame->function;
	return printable(number, snprintf(number, sizeof(number), "0x%llx", address));
}
