// SPDX-License-Identifier: MIT
#include "drivers/kernel/taskstats.h"

#include <arpa/inet.h>
#include <linux/filter.h>
#include <linux/genetlink.h>
#include <linux/taskstats.h>
#include <sys/socket.h>
#include <unistd.h>

#include "core/lib/byte_order.h"
#include "drivers/kernel/file.h"

#define HEADERS	     (NLMSG_HDRLEN + GENL_HDRLEN)
#define MESSAGE_SIZE (4 * KIB)
#define CPU_LIST_MAX 64
/* The kernel doubles it, and a message takes up 1 to 2 KiB. */
#define BUFFER_SIZE (256 * KIB)

/* Older headers lack the field. */
#define TGID_VERSION 12
#define TGID_OFFSET  368
#define FIELD(name)  offsetof(struct taskstats, name)

/* Netlink's attributes. Nothing is found in what is not there. */
static struct bytes find_attribute(struct bytes list, u16 type)
{
	struct nlattr header;

	for (size_t at = 0; at + NLA_HDRLEN <= list.size; at += NLA_ALIGN(header.nla_len)) {
		memcpy(&header, list.at + at, sizeof(header));
		if (header.nla_len < NLA_HDRLEN || header.nla_len > list.size - at)
			break;
		if ((header.nla_type & NLA_TYPE_MASK) == type)
			return (struct bytes){ list.at + at + NLA_HDRLEN,
					       header.nla_len - NLA_HDRLEN };
	}
	return (struct bytes){ 0 };
}

static struct bytes attributes_of(struct bytes message)
{
	return message.size < HEADERS ?
		       (struct bytes){ 0 } :
		       (struct bytes){ message.at + HEADERS, message.size - HEADERS };
}

static u64 number_at(struct bytes bytes, size_t offset, size_t size)
{
	return offset + size <= bytes.size ? load_bytes(bytes.at + offset, size) : 0;
}

/* Sends a command with one string. The kernel has answered by the time that send() returns. */
static int ask(int fd, u16 family, u8 command, u16 attribute, const char *text, u16 flags)
{
	struct {
		struct nlmsghdr header;
		struct genlmsghdr generic;
		struct nlattr attribute;
		char text[CPU_LIST_MAX];
	} request = {
		{ .nlmsg_type = family, .nlmsg_flags = NLM_F_REQUEST | flags },
		{ .cmd = command, .version = 1 },
		{ NLA_HDRLEN + strlen(text) + 1, attribute },
	};

	memcpy(request.text, text, strlen(text));
	request.header.nlmsg_len = HEADERS + NLA_ALIGN(request.attribute.nla_len);
	return send(fd, &request, request.header.nlmsg_len, 0) < 0 ? -errno : 0;
}

/* Returns the family's number, or 0 for a bare acknowledgment. An exit may come ahead of that. */
static int read_answer(int fd)
{
	struct {
		struct nlmsghdr header;
		int error;
		u8 rest[KIB];
	} answer;
	ssize_t size = recv(fd, &answer, sizeof(answer), 0);
	struct bytes message = { (const u8 *)&answer, size };

	if (size < (ssize_t)HEADERS)
		return size < 0 ? -errno : -EBADMSG;
	if (answer.header.nlmsg_type == NLMSG_ERROR)
		return answer.error;
	if (answer.header.nlmsg_type != GENL_ID_CTRL)
		return 0;
	return (int)number_at(find_attribute(attributes_of(message), CTRL_ATTR_FAMILY_ID), 0,
			      sizeof(u16));
}

/* The filter loads words as big-endian. Where the statistics lie depends on the processor. */
static int attach_filter(int fd)
{
	struct sock_filter code[] = {
		BPF_STMT(BPF_LD | BPF_IMM, HEADERS),
		BPF_STMT(BPF_LDX | BPF_IMM, TASKSTATS_TYPE_STATS),
		BPF_STMT(BPF_LD | BPF_ABS, SKF_AD_OFF + SKF_AD_NLATTR_NEST),
		BPF_JUMP(BPF_JMP | BPF_JEQ, 0, 8, 0),
		BPF_STMT(BPF_MISC | BPF_TAX, 0),
		BPF_STMT(BPF_LD | BPF_IND, NLA_HDRLEN + FIELD(ac_exitcode)),
		BPF_JUMP(BPF_JMP | BPF_JSET, UINT32_MAX, 5, 0),
		BPF_STMT(BPF_LD | BPF_IND, NLA_HDRLEN + FIELD(ac_etime) + LOW_HALF * sizeof(u32)),
		BPF_JUMP(BPF_JMP | BPF_JSET, htonl(UINT32_MAX << TASKSTATS_LONG_LIFE_BITS), 3, 0),
		BPF_STMT(BPF_LD | BPF_IND, NLA_HDRLEN + FIELD(ac_etime) + !LOW_HALF * sizeof(u32)),
		BPF_JUMP(BPF_JMP | BPF_JSET, UINT32_MAX, 1, 0),
		BPF_STMT(BPF_RET, 0),
		BPF_STMT(BPF_RET, UINT32_MAX),
	};
	const struct sock_fprog program = { ARRAY_SIZE(code), code };

	return setsockopt(fd, SOL_SOCKET, SO_ATTACH_FILTER, &program, sizeof(program)) ? -errno : 0;
}

static int subscribe(int fd)
{
	const int buffer_size = BUFFER_SIZE;
	char cpus[CPU_LIST_MAX];
	int family, error;

	family =
		ask(fd, GENL_ID_CTRL, CTRL_CMD_GETFAMILY, CTRL_ATTR_FAMILY_NAME, TASKSTATS_GENL_NAME, 0) ?:
			read_answer(fd);
	if (family <= 0)
		return family ?: -ENOENT;
	error = file_read(cpus, sizeof(cpus), "/sys/devices/system/cpu/possible");
	if (error < 0)
		return error;
	setsockopt(fd, SOL_SOCKET, SO_RCVBUFFORCE, &buffer_size, sizeof(buffer_size));
	error = ask(fd, family, TASKSTATS_CMD_GET, TASKSTATS_CMD_ATTR_REGISTER_CPUMASK, cpus,
		    NLM_F_ACK);
	return error ?: read_answer(fd) ?: attach_filter(fd);
}

/* The kernel forgets a listener whose socket is closed. */
int taskstats_open(void)
{
	int fd = socket(AF_NETLINK, SOCK_RAW | SOCK_NONBLOCK | SOCK_CLOEXEC, NETLINK_GENERIC);
	int error = fd < 0 ? -errno : subscribe(fd);

	if (error && fd >= 0)
		close(fd);
	return error ?: fd;
}

int taskstats_parse(struct bytes message, struct thread_exit *thread)
{
	struct bytes attributes = attributes_of(message);
	struct bytes stats = find_attribute(find_attribute(attributes, TASKSTATS_TYPE_AGGR_PID),
					    TASKSTATS_TYPE_STATS);
	struct bytes group = find_attribute(find_attribute(attributes, TASKSTATS_TYPE_AGGR_TGID),
					    TASKSTATS_TYPE_TGID);

	if (stats.size < FIELD(read_char))
		return -EBADMSG;
	*thread = (struct thread_exit){
		.exit.pid = number_at(stats, FIELD(ac_pid), sizeof(u32)),
		.exit.ppid = number_at(stats, FIELD(ac_ppid), sizeof(u32)),
		.exit.status = number_at(stats, FIELD(ac_exitcode), sizeof(u32)),
		.exit.lifetime = number_at(stats, FIELD(ac_etime), sizeof(u64)) * NSEC_PER_USEC,
		.peak_size = number_at(stats, FIELD(hiwater_vm), sizeof(u64)),
		.tgid = number_at(group, 0, sizeof(u32)),
	};
	memcpy(thread->exit.comm, stats.at + FIELD(ac_comm),
	       strnlen((const char *)stats.at + FIELD(ac_comm), COMM_SIZE - 1));
	if (number_at(stats, FIELD(version), sizeof(u16)) >= TGID_VERSION)
		thread->tgid = number_at(stats, TGID_OFFSET, sizeof(u32));
	else
		thread->ends_group = thread->tgid;
	return 0;
}

/* Only the kernel has port 0. */
int taskstats_read(int fd, struct thread_exit *thread)
{
	struct sockaddr_nl sender;
	socklen_t length = sizeof(sender);
	u8 message[MESSAGE_SIZE];
	ssize_t size = recvfrom(fd, message, sizeof(message), 0, (void *)&sender, &length);

	if (size < 0)
		return -errno;
	return sender.nl_pid ? -EBADMSG : taskstats_parse((struct bytes){ message, size }, thread);
}
