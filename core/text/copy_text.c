// SPDX-License-Identifier: MIT
/* Paths and socket addresses as text. */
#include <netinet/in.h>
#include <sys/un.h>

#include "core/text/argument_copies.h"
#include "core/text/constant_text.h"

#define INET6_GROUPS 8

static void text_quoted(struct buf *line, const u8 *text, size_t size)
{
	const u8 *plain = text, *end = text + size;

	buf_putc(line, '"');
	for (; text < end; text++) {
		if (*text && *text != '"' && *text != '\\')
			continue;
		buf_printf(line, *text ? "%.*s\\%c" : "%.*s\\%c00", (int)(text - plain), plain,
			   *text ?: 'x');
		plain = text + 1;
	}
	buf_printf(line, "%.*s\"", (int)(end - plain), plain);
}

/* A name that starts with a NUL is in no file system, and any further NULs are part of it. */
static void text_unix(struct buf *line, const u8 *name, size_t size)
{
	bool is_abstract = !name[0];

	buf_puts(line, is_abstract ? ", @" : ", ");
	text_quoted(line, name + is_abstract,
		    is_abstract ? size - 1 : strnlen((const char *)name, size));
}

/* Two colons stand for the first run of zeros. */
static void text_inet6(struct buf *line, const struct sockaddr_in6 *address)
{
	const u16 *groups = address->sin6_addr.s6_addr16;
	unsigned int start = 0, end;

	while (start + 1 < INET6_GROUPS && (groups[start] || groups[start + 1]))
		start++;
	for (end = start; end < INET6_GROUPS && !groups[end];)
		end++;
	buf_puts(line, ", [");
	for (unsigned int i = 0; i < INET6_GROUPS; i++) {
		if (i < start || i >= end)
			buf_printf(line, i && (i != end || start == end) ? ":%x" : "%x",
				   ntohs(groups[i]));
		else if (i == start)
			buf_puts(line, "::");
	}
	if (address->sin6_scope_id)
		buf_printf(line, "%%%u", address->sin6_scope_id);
	buf_printf(line, "]:%u", ntohs(address->sin6_port));
}

static void text_address(struct buf *line, const struct arch_abi *kernel, const u8 *data,
			 size_t size)
{
	union {
		sa_family_t family;
		struct sockaddr_in inet;
		struct sockaddr_in6 inet6;
	} address = { .inet6 = { 0 } };
	const u8 *octets = (const u8 *)&address.inet.sin_addr;
	const size_t name_at = offsetof(struct sockaddr_un, sun_path);

	memcpy(&address, data, min(size, sizeof(address)));
	buf_putc(line, '{');
	text_constant(line, kernel, SOCKET_FAMILIES, address.family);
	if (address.family == AF_INET && size >= sizeof(address.inet))
		buf_printf(line, ", %u.%u.%u.%u:%u", octets[0], octets[1], octets[2], octets[3],
			   ntohs(address.inet.sin_port));
	else if (address.family == AF_INET6 && size >= offsetof(struct sockaddr_in6, sin6_scope_id))
		text_inet6(line, &address.inet6);
	else if (address.family == AF_UNIX && size > name_at)
		text_unix(line, data + name_at, size - name_at);
	else if (size > name_at)
		buf_puts(line, ", ...");
	buf_putc(line, '}');
}

void text_copy(struct buf *line, const struct arch_abi *kernel, const struct argument_copy *copy)
{
	size_t length = strnlen((const char *)copy->data, copy->size);

	if (copy->kind == ARGUMENT_ADDRESS) {
		text_address(line, kernel, copy->data, copy->size);
		return;
	}
	text_quoted(line, copy->data, length);
	if (length == copy->size)
		buf_puts(line, "...");
}
