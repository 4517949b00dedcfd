// SPDX-License-Identifier: MIT
/* What the arguments of each system call mean. */
#include <fcntl.h>

#include "core/lib/glob.h"
#include "core/text/constant_text.h"
#include "core/text/syscall_table.h"

/* Besides those of the types below, an argument's letter is one of these. */
#define PLAIN	      '.'
#define ADDRESS	      '@' /* a socket address for the kernel */
#define HOLDS_ADDRESS '+' /* a structure that points at one */
#define BY_COMMAND    '?' /* of fcntl */

static const struct {
	char letter;
	struct constant_type type;
} types[] = {
	{ 'a', { NO_CONSTANTS, AT_FLAGS_OF_PATH } },
	{ 'A', { NO_CONSTANTS, AT_ACCESS_FLAGS } },
	{ 'c', { SIGNALS, CLONE_FLAGS, 8 } },
	{ 'C', { CLOCK_IDS, NO_CONSTANTS, WHOLE_WIDTH } },
	{ 'd', { SOCKET_FAMILIES, NO_CONSTANTS, WHOLE_WIDTH } },
	{ 'D', { NO_CONSTANTS, DESCRIPTOR_FLAGS } },
	{ 'e', { EPOLL_OPERATIONS, NO_CONSTANTS, WHOLE_WIDTH } },
	{ 'f', { FUTEX_OPERATIONS, FUTEX_FLAGS, 7 } },
	{ 'F', { FCNTL_COMMANDS, NO_CONSTANTS, WHOLE_WIDTH } },
	{ 'g', { NO_CONSTANTS, MESSAGE_FLAGS } },
	{ 'h', { SIGNAL_MASK_OPERATIONS, NO_CONSTANTS, WHOLE_WIDTH } },
	{ 'm', { MAP_TYPES, MAP_FLAGS, 4 } },
	{ 'M', { NO_CONSTANTS, MOUNT_FLAGS } },
	{ 'o', { OPEN_MODES, OPEN_FLAGS, 2 } },
	{ 'O', { NO_CONSTANTS, OPEN_FLAGS } },
	{ 'p', { PROTECTION_NONE, PROTECTION_FLAGS, WHOLE_WIDTH } },
	{ 's', { SIGNALS, NO_CONSTANTS, WHOLE_WIDTH } },
	{ 'S', { SOCKET_CALLS, NO_CONSTANTS, WHOLE_WIDTH } },
	{ 't', { SOCKET_TYPES, SOCKET_FLAGS, 4 } },
	{ 'w', { SEEK_ORIGINS, NO_CONSTANTS, WHOLE_WIDTH } },
	{ 'W', { NO_CONSTANTS, WAIT_FLAGS } },
	{ 'x', { ACCESS_NONE, ACCESS_FLAGS, WHOLE_WIDTH } },
};

/* A glob of calls, then a letter for each argument up to the last that needs one. */
/* clang-format off */
static const char meanings[] =
	"open\0"		".o\0"
	"openat\0"		"..o\0"
	"mq_open\0"		".o\0"
	"pipe2\0"		".O\0"
	"dup3\0"		"..O\0"
	"access\0"		".x\0"
	"faccessat\0"		"..x\0"
	"faccessat2\0"		"..xA\0"
	"*fstatat*\0"		"...a\0"
	"statx\0"		"..a\0"
	"unlinkat\0"		"..a\0"
	"linkat\0"		"....a\0"
	"fchownat\0"		"....a\0"
	"execveat\0"		"....a\0"
	"utimensat*\0"		"...a\0"
	"mount\0"		"...M\0"
	"lseek\0"		"..w\0"
	"_llseek\0"		"....w\0"
	"fcntl*\0"		".F?\0"
	"epoll_ctl\0"		".e\0"
	"mmap*\0"		"..pm\0"
	"*mprotect\0"		"..p\0"
	"futex\0"		".f\0"
	"futex_time64\0"	".f\0"
	"clock_*\0"		"C\0"
	"clone\0"		"c\0"
	"wait[4p]*\0"		"..W\0"
	"tgkill\0"		"..s\0"
	"*kill\0"		".s\0"
	"pidfd_send_signal\0"	".s\0"
	"rt_sigqueueinfo\0"	".s\0"
	"*sigaction\0"		"s\0"
	"*sigprocmask\0"	"h\0"
	"socketcall\0"		"S+\0"
	"socket*\0"		"dt\0"
	"bind\0"		".@\0"
	"connect\0"		".@\0"
	"accept4\0"		"...t\0"
	"sendto\0"		"...g@\0"
	"sendmsg\0"		".+g\0"
	"recvfrom\0"		"...g\0"
	"recvmsg\0"		"..g\0";
/* clang-format on */

static const char *letters_of(const char *name)
{
	for (const char *calls = meanings, *letters; name && *calls;
	     calls = letters + strlen(letters) + 1) {
		letters = calls + strlen(calls) + 1;
		if (glob_matches(calls, name))
			return letters;
	}
	return "";
}

static char letter_of(struct call *call, unsigned int index)
{
	if (!call->letters)
		call->letters = letters_of(call->name);
	return index < strlen(call->letters) ? call->letters[index] : PLAIN;
}

/* A call with two paths has other names for them. */
static bool is_only_path(const char *name)
{
	return glob_matches("filename:*", name) || glob_matches("path[n:]*", name);
}

const struct argument_copy *argument_copy(const struct calls *calls, const struct open_call *open,
					  unsigned int index, const char *name)
{
	char letter = letter_of(open->call, index);
	u64 pointer = open->arguments[index];
	const struct argument_copy *copy;

	if (!pointer)
		return NULL;
	if (letter == ADDRESS || letter == HOLDS_ADDRESS)
		return copies_find(&calls->copies, open, ARGUMENT_ADDRESS, 0);
	copy = copies_find(&calls->copies, open, ARGUMENT_TEXT, pointer) ?:
		       copies_find(&calls->copies, open, ARGUMENT_ADDRESS, pointer);
	if (!copy && name && is_only_path(name))
		return copies_find(&calls->copies, open, ARGUMENT_TEXT, 0);
	return copy;
}

bool text_argument_meaning(struct buf *line, const struct calls *calls,
			   const struct open_call *open, unsigned int index,
			   const struct argument_copy *copy)
{
	char letter = letter_of(open->call, index);

	if (copy) {
		if (letter == HOLDS_ADDRESS)
			buf_printf(line, "0x%llx ", open->arguments[index]);
		text_copy(line, calls->kernel, copy);
		return true;
	}
	if (letter == BY_COMMAND && open->arguments[1] == F_SETFL)
		letter = 'o';
	else if (letter == BY_COMMAND && open->arguments[1] == F_SETFD)
		letter = 'D';
	for (unsigned int i = 0; i < ARRAY_SIZE(types); i++) {
		if (types[i].letter == letter) {
			text_constants(line, calls->kernel, types[i].type, open->arguments[index]);
			return true;
		}
	}
	return false;
}
