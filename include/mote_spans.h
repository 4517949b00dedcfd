/* SPDX-License-Identifier: MIT */
/*
 * Spans and counters for mote, from C or C++, with nothing to link.
 *
 *	mote_span_begin("frame");
 *	mote_counter("queued", 3);
 *	mote_span_end();
 *
 *	{ MOTE_SPAN("encode"); ... }	ends with its block
 *
 * Spans nest within a thread. A name is copied, up to MOTE_SPANS_NAME_MAX bytes. While no recorder
 * listens, a call is two loads and a branch. While one does, it writes a line into memory that the
 * two share, and never waits: lines that the recorder was too slow for are counted as lost.
 *
 * The first call of a process makes that memory, which keeps one close-on-exec descriptor open.
 * Every later call is safe in a signal handler. No call changes errno.
 */
#ifndef MOTE_SPANS_H
#define MOTE_SPANS_H

#if defined(__STRICT_ANSI__) && !defined(_POSIX_C_SOURCE) && !defined(_GNU_SOURCE)
#define _POSIX_C_SOURCE 200809L
#endif

#include <stdint.h>

/* How many lines can wait for the recorder: a power of two, from 16 to 65536. */
#ifndef MOTE_SPANS_LINES
#define MOTE_SPANS_LINES 1024
#endif
#define MOTE_SPANS_NAME_MAX 63

/*
 * The rest of this file's first part is what an application and mote agree on, whatever their
 * versions and word sizes. The ring is a sealed memfd. Recorder N has the abstract datagram socket
 * MOTE_SPANS_SOCKET "N", and bit N of the listeners. It also listens on a stream socket of that
 * name, which tells whose it is. A new ring is sent to each recorder of root or of the
 * application's own user; a new recorder finds the older rings in /proc.
 */
#define MOTE_SPANS_MAGIC     0x31707301u
#define MOTE_SPANS_MEMFD     "mote-spans"
#define MOTE_SPANS_SOCKET    "mote-spans/"
#define MOTE_SPANS_RECORDERS 8

struct mote_spans_line {
	uint32_t sequence; /* its index + 1 once it is whole, and its index while it is written */
	uint32_t tid;
	uint64_t time; /* CLOCK_MONOTONIC, in nanoseconds */
	int64_t value;
	char kind;			/* B, E, C, or N for the name of the thread */
	char name[MOTE_SPANS_NAME_MAX]; /* it has a NUL if it is shorter */
};

/* The lines follow. Writers never look back, and each recorder keeps its own place. */
struct mote_spans_ring {
	uint32_t magic, nr_lines;
	uint32_t pid; /* as its own namespace knows it */
	uint32_t listeners;
	uint32_t head;	       /* the index of the next line */
	uint32_t out_of_reach; /* the listeners whose socket is in another network namespace */
	uint32_t reserved[10];
};

#ifndef MOTE_SPANS_LAYOUT_ONLY

#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <stddef.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/un.h>
#include <time.h>
#include <unistd.h>

#ifndef SO_PEERCRED
#include <asm/socket.h>
#endif

#ifndef CLOCK_MONOTONIC
#error "mote_spans.h needs POSIX: include it first, or define _POSIX_C_SOURCE as 200809L"
#endif
#if MOTE_SPANS_LINES < 16 || MOTE_SPANS_LINES > 65536 || MOTE_SPANS_LINES & (MOTE_SPANS_LINES - 1)
#error "MOTE_SPANS_LINES must be a power of two, from 16 to 65536"
#endif

#ifdef __cplusplus
extern "C" {
#endif

/* The C library has these only with _GNU_SOURCE, and an old one not even then. */
extern long mote_spans_syscall(long number, ...) __asm__("syscall");
#define MOTE_SPANS_MEMFD_FLAGS 3L   /* MFD_CLOEXEC | MFD_ALLOW_SEALING */
#define MOTE_SPANS_ADD_SEALS   1033 /* F_ADD_SEALS */
#define MOTE_SPANS_SEALS       7    /* F_SEAL_SEAL | F_SEAL_SHRINK | F_SEAL_GROW */

#define MOTE_SPANS_ALL	    ((1u << MOTE_SPANS_RECORDERS) - 1)
#define MOTE_SPANS_LOAD(at) __atomic_load_n(at, __ATOMIC_RELAXED)
#define MOTE_SPANS_OUTLINED static __attribute__((noinline, unused))
#define MOTE_SPANS_SHARED   __attribute__((weak))
#define MOTE_SPANS_SIZE(nr) (sizeof(struct mote_spans_ring) + (nr) * sizeof(struct mote_spans_line))

/* The process's own view of its ring. It trusts nothing that a recorder could have written. */
struct mote_spans_own {
	struct mote_spans_ring *ring;
	uint64_t inode;
	int fd;
	uint32_t nr_lines;
	uint32_t unsent; /* the recorders that may need the ring, and have not got it yet */
};

extern uint32_t mote_spans_yes, mote_spans_no;
extern const uint32_t *mote_spans_listeners;
extern struct mote_spans_own *mote_spans_own;
extern int mote_spans_follows_forks;
extern __thread uint32_t mote_spans_tid;

/* Every file that includes this header defines them, and the linker keeps one of each. */
MOTE_SPANS_SHARED uint32_t mote_spans_yes = 1;
MOTE_SPANS_SHARED uint32_t mote_spans_no = 0;
MOTE_SPANS_SHARED const uint32_t *mote_spans_listeners = &mote_spans_yes;
MOTE_SPANS_SHARED struct mote_spans_own *mote_spans_own;
MOTE_SPANS_SHARED int mote_spans_follows_forks;
MOTE_SPANS_SHARED __thread uint32_t mote_spans_tid;

/* The application may have closed the descriptor, and opened something else under its number. */
static inline int mote_spans_has_fd(const struct mote_spans_own *own)
{
	struct stat status;

	return !fstat(own->fd, &status) && status.st_ino == own->inode && !status.st_nlink;
}

static inline void mote_spans_destroy(struct mote_spans_own *own)
{
	if (mote_spans_has_fd(own))
		close(own->fd);
	munmap(own->ring, MOTE_SPANS_SIZE(own->nr_lines));
	munmap(own, sizeof(*own));
}

/* The kernel tells the recorder whose ring it is, so a child needs one of its own. */
static inline void mote_spans_after_fork(void)
{
	struct mote_spans_own *own = mote_spans_own;
	int saved = errno;

	mote_spans_listeners = &mote_spans_yes;
	mote_spans_own = NULL;
	mote_spans_tid = 0;
	if (own)
		mote_spans_destroy(own);
	errno = saved;
}

/* Its pages are allocated and its size is sealed, so that no write to it can raise SIGBUS. */
static inline int mote_spans_make_memfd(off_t size)
{
	struct rlimit limit;
	int fd;

	/* Going past this limit would raise SIGXFSZ. */
	if (getrlimit(RLIMIT_FSIZE, &limit) || limit.rlim_cur < (rlim_t)size)
		return -1;
	fd = (int)mote_spans_syscall(SYS_memfd_create, MOTE_SPANS_MEMFD, MOTE_SPANS_MEMFD_FLAGS);
	if (fd < 0 ||
	    (!posix_fallocate(fd, 0, size) && !fcntl(fd, MOTE_SPANS_ADD_SEALS, MOTE_SPANS_SEALS)))
		return fd;
	close(fd);
	return -1;
}

static inline struct mote_spans_own *mote_spans_create(void)
{
	const size_t size = MOTE_SPANS_SIZE(MOTE_SPANS_LINES);
	const int access = PROT_READ | PROT_WRITE;
	int fd = mote_spans_make_memfd((off_t)size);
	struct mote_spans_own *own;
	struct stat status;
	void *ring, *page;

	if (fd < 0)
		return NULL;
	ring = mmap(NULL, size, access, MAP_SHARED, fd, 0);
	/* A private copy of a page stands in for anonymous memory, which POSIX lacks. */
	page = mmap(NULL, sizeof(*own), access, MAP_PRIVATE, fd, 0);
	if (ring == MAP_FAILED || page == MAP_FAILED || fstat(fd, &status)) {
		munmap(ring, size);
		munmap(page, sizeof(*own));
		close(fd);
		return NULL;
	}
	own = (struct mote_spans_own *)page;
	own->ring = (struct mote_spans_ring *)ring;
	own->inode = status.st_ino;
	own->fd = fd;
	own->nr_lines = own->ring->nr_lines = MOTE_SPANS_LINES;
	/* Every recorder counts as listening until the first line has found out. */
	own->unsent = own->ring->listeners = MOTE_SPANS_ALL;
	own->ring->pid = (uint32_t)getpid();
	__atomic_store_n(&own->ring->magic, MOTE_SPANS_MAGIC, __ATOMIC_RELEASE);
	return own;
}

/* Threads that get here at once each make a ring, so that none waits, and the first one's stays. */
MOTE_SPANS_OUTLINED struct mote_spans_own *mote_spans_start(void)
{
	struct mote_spans_own *own, *first = NULL;
	const uint32_t *unset = &mote_spans_yes;

	if (!__atomic_exchange_n(&mote_spans_follows_forks, 1, __ATOMIC_RELAXED))
		pthread_atfork(NULL, NULL, mote_spans_after_fork);
	own = mote_spans_create();
	if (!own) {
		__atomic_compare_exchange_n(&mote_spans_listeners, &unset, &mote_spans_no, 0,
					    __ATOMIC_RELAXED, __ATOMIC_RELAXED);
		return NULL;
	}
	if (__atomic_compare_exchange_n(&mote_spans_own, &first, own, 0, __ATOMIC_ACQ_REL,
					__ATOMIC_ACQUIRE)) {
		__atomic_store_n(&mote_spans_listeners, &own->ring->listeners, __ATOMIC_RELEASE);
		return own;
	}
	mote_spans_destroy(own);
	return first;
}

static inline socklen_t mote_spans_address(struct sockaddr_un *address, unsigned int recorder)
{
	const size_t length = sizeof(MOTE_SPANS_SOCKET);

	address->sun_family = AF_UNIX;
	memcpy(address->sun_path, "\0" MOTE_SPANS_SOCKET, length);
	address->sun_path[length] = (char)('0' + recorder);
	return (socklen_t)(offsetof(struct sockaddr_un, sun_path) + length + 1);
}

/* Any user can take a socket's name. Returns 0 if root or our own user has it, or an errno. */
static inline int mote_spans_check_owner(unsigned int recorder)
{
	int fd = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0), error = 0;
	struct {
		uint32_t pid, uid, gid;
	} peer;
	struct sockaddr_un address;
	socklen_t length = mote_spans_address(&address, recorder), size = sizeof(peer);

	if (fd < 0)
		return errno;
	if (connect(fd, (const struct sockaddr *)(const void *)&address, length) ||
	    getsockopt(fd, SOL_SOCKET, SO_PEERCRED, &peer, &size))
		error = errno;
	else if (peer.uid && peer.uid != geteuid())
		error = ECONNREFUSED;
	close(fd);
	return error;
}

/* Wakes a recorder, and gives it @fd unless that is negative. Returns 0 or an errno. */
static inline int mote_spans_send(int socket_fd, unsigned int recorder, int fd)
{
	int doubt = fd < 0 ? 0 : mote_spans_check_owner(recorder);
	union {
		size_t alignment;
		char bytes[CMSG_SPACE(sizeof(int))];
	} control;
	struct sockaddr_un address;
	struct msghdr message;

	/* A recorder whose backlog is full is only woken, so that it makes room. */
	if (doubt && doubt != EAGAIN)
		return doubt;
	memset(&message, 0, sizeof(message));
	message.msg_name = &address;
	message.msg_namelen = mote_spans_address(&address, recorder);
	if (fd >= 0 && !doubt) {
		struct cmsghdr *header = (struct cmsghdr *)memset(&control, 0, sizeof(control));

		header->cmsg_len = CMSG_LEN(sizeof(fd));
		header->cmsg_level = SOL_SOCKET;
		header->cmsg_type = SCM_RIGHTS;
		memcpy(CMSG_DATA(header), &fd, sizeof(fd));
		message.msg_control = header;
		message.msg_controllen = sizeof(control);
	}
	return sendmsg(socket_fd, &message, MSG_DONTWAIT | MSG_NOSIGNAL) < 0 ? errno : doubt;
}

/* A recorder that is busy is tried again. One that is not there, or was killed, is struck off. */
MOTE_SPANS_OUTLINED void mote_spans_notify(struct mote_spans_own *own)
{
	int fd = socket(AF_UNIX, SOCK_DGRAM | SOCK_CLOEXEC, 0), no_socket = fd < 0 ? errno : 0;
	uint32_t unsent = MOTE_SPANS_LOAD(&own->unsent);
	int ring_fd = unsent && mote_spans_has_fd(own) ? own->fd : -1;
	unsigned int i;

	for (i = 0; i < MOTE_SPANS_RECORDERS; i++) {
		uint32_t bit = 1u << i;
		int error = no_socket;

		if (!(MOTE_SPANS_LOAD(&own->ring->listeners) & bit))
			continue;
		if (!error)
			error = mote_spans_send(fd, i, unsent & bit ? ring_fd : -1);
		if (error && error != ECONNREFUSED && (error == EAGAIN || !(unsent & bit)))
			continue;
		if (error && !(MOTE_SPANS_LOAD(&own->ring->out_of_reach) & bit))
			__atomic_fetch_and(&own->ring->listeners, ~bit, __ATOMIC_RELAXED);
		__atomic_fetch_and(&own->unsent, ~bit, __ATOMIC_RELAXED);
	}
	if (fd >= 0)
		close(fd);
}

static inline void mote_spans_put(struct mote_spans_own *own, char kind, const char *name,
				  int64_t value)
{
	uint32_t index = __atomic_fetch_add(&own->ring->head, 1, __ATOMIC_RELAXED);
	struct mote_spans_line *line = (struct mote_spans_line *)(void *)(own->ring + 1) +
				       (index & (own->nr_lines - 1));
	struct timespec now;
	size_t i = 0;

	__atomic_store_n(&line->sequence, index, __ATOMIC_RELAXED);
	__atomic_thread_fence(__ATOMIC_RELEASE);
	clock_gettime(CLOCK_MONOTONIC, &now);
	line->tid = mote_spans_tid;
	line->time = (uint64_t)now.tv_sec * 1000000000u + (uint64_t)now.tv_nsec;
	line->value = value;
	line->kind = kind;
	while (i < MOTE_SPANS_NAME_MAX && (line->name[i] = name[i], name[i]))
		i++;
	__atomic_store_n(&line->sequence, index + 1, __ATOMIC_RELEASE);

	/* At each quarter of the ring; and at lines 1, 2, 4 and so on until all have got it. */
	if (!(index & (own->nr_lines / 4 - 1)) ||
	    (!(index & (index - 1)) && MOTE_SPANS_LOAD(&own->unsent)))
		mote_spans_notify(own);
}

MOTE_SPANS_OUTLINED void mote_spans_write(char kind, const char *name, int64_t value)
{
	struct mote_spans_own *own = __atomic_load_n(&mote_spans_own, __ATOMIC_ACQUIRE);
	int saved = errno;

	if (!own)
		own = mote_spans_start();
	/* A thread may be gone before the recorder can look up its name. */
	if (own && !mote_spans_tid) {
		char comm[MOTE_SPANS_NAME_MAX] = "";

		mote_spans_tid = (uint32_t)mote_spans_syscall(SYS_gettid);
		prctl(PR_GET_NAME, comm, 0L, 0L, 0L);
		mote_spans_put(own, 'N', comm, 0);
	}
	if (own)
		mote_spans_put(own, kind, name ? name : "", value);
	errno = saved;
}

/* Whether a recorder may be listening: for names and values that take work to make. */
static inline int mote_spans_wanted(void)
{
	return __builtin_expect(MOTE_SPANS_LOAD(MOTE_SPANS_LOAD(&mote_spans_listeners)), 0) != 0;
}

static inline void mote_span_begin(const char *name)
{
	if (mote_spans_wanted())
		mote_spans_write('B', name, 0);
}

/* Ends the innermost span of this thread. */
static inline void mote_span_end(void)
{
	if (mote_spans_wanted())
		mote_spans_write('E', NULL, 0);
}

static inline void mote_counter(const char *name, int64_t value)
{
	if (mote_spans_wanted())
		mote_spans_write('C', name, value);
}

static inline void mote_spans_leave_block(const char *unused)
{
	(void)unused;
	mote_span_end();
}

#define MOTE_SPANS_JOIN(a, b)	   a##b
#define MOTE_SPANS_VARIABLE(count) MOTE_SPANS_JOIN(mote_span_, count)

/* A span from here to the end of the block, however that is left. */
#define MOTE_SPAN(name)                                                                          \
	__attribute__((cleanup(mote_spans_leave_block), unused)) const char MOTE_SPANS_VARIABLE( \
		__COUNTER__) = (mote_span_begin(name), 0)

#ifdef __cplusplus
}
#endif

#endif /* MOTE_SPANS_LAYOUT_ONLY */
#endif
