// SPDX-License-Identifier: MIT
#include <string.h>

#include "core/probe/probe_arguments.h"
#include "core/text/constant_text.h"
#include "core/text/event_text.h"

#define ELEMENTS_MAX	   32
#define PAYLOAD_HEX_MAX	   256
#define RAW_PADDING_MAX	   7
#define PAYLOAD_TEXT_MIN   2
#define PROBE_ARGUMENTS	   6
#define SMALL_NUMBER_MAX   0xffff
#define KERNEL_ADDRESS_MIN 0xff00000000000000
#define PERMISSION_DIGITS  6

/* Whether @name ends with one of @endings, each of which ends with a NUL. */
static bool ends_with(const char *name, const char *endings)
{
	size_t length = strlen(name);

	for (size_t n; (n = strlen(endings)); endings += n + 1)
		if (n <= length && !strcmp(name + length - n, endings))
			return true;
	return false;
}

enum number_style field_style(const struct tracepoint_field *field)
{
	if (field->is_pointer ||
	    ends_with(field->name, "flags\0mask\0prot\0addr\0address\0ip\0site\0brk\0cmd\0"))
		return STYLE_HEX;
	if (!strcmp(field->name, "mode") && !field->is_int)
		return STYLE_OCTAL;
	if (field->size >= sizeof(s32) && (field->is_int || ends_with(field->name, "fd\0")))
		return STYLE_INT;
	return field->is_signed ? STYLE_SIGNED : STYLE_UNSIGNED;
}

static void text_octal(struct buf *line, u16 value)
{
	buf_putc(line, '0');
	for (int digit = PERMISSION_DIGITS - 1; digit >= 0; digit--)
		if (value >> 3 * digit)
			buf_putc(line, '0' + (value >> 3 * digit & 7));
}

void text_number(struct buf *line, enum number_style style, u64 value)
{
	if (style == STYLE_INT || style == STYLE_SIGNED)
		buf_printf(line, "%lld", style == STYLE_INT ? (s32)value : (s64)value);
	else if (style == STYLE_OCTAL && value <= UINT16_MAX)
		text_octal(line, value);
	else if (!value || (style == STYLE_UNSIGNED && value < KERNEL_ADDRESS_MIN))
		buf_printf(line, "%llu", value);
	else
		buf_printf(line, "0x%llx", value);
}

static void text_array(struct buf *line, const struct tracepoint_field *field, struct bytes raw)
{
	u32 nr = tracepoint_bytes(field, raw).size / field->element_size;
	enum number_style style = field->is_signed ? STYLE_SIGNED : STYLE_UNSIGNED;

	if (field->element_size == sizeof(u64))
		style = STYLE_HEX;
	buf_putc(line, '[');
	for (u32 i = 0; i < min(nr, ELEMENTS_MAX); i++) {
		buf_puts(line, i ? ", " : "");
		text_number(line, style, tracepoint_element(field, raw, i));
	}
	buf_puts(line, nr > ELEMENTS_MAX ? ", ...]" : "]");
}

static void text_fields(struct buf *line, const struct tracepoint *tracepoint, struct bytes raw,
			const struct arch_abi *kernel)
{
	const char *separator = "";

	buf_putc(line, '(');
	for (unsigned int i = 0; i < tracepoint->nr_fields; i++) {
		const struct tracepoint_field *field = &tracepoint->fields[i];

		if (tracepoint_field_is_common(field))
			continue;
		buf_printf(line, "%s%s: ", separator, field->name);
		separator = ", ";
		if (IS_ENABLED(CONFIG_TRACE_ARGUMENTS) && field->kind == TRACEPOINT_NUMBER &&
		    !strcmp(field->name, "sig")) {
			text_constant(line, kernel, SIGNALS, tracepoint_number(field, raw));
		} else if (field->kind == TRACEPOINT_NUMBER) {
			text_number(line, field_style(field), tracepoint_number(field, raw));
		} else if (field->is_text) {
			struct bytes text = tracepoint_text(field, raw);

			buf_printf(line, "\"%.*s\"", (int)text.size, text.at);
		} else {
			text_array(line, field, raw);
		}
	}
	buf_putc(line, ')');
}

/* The bytes in the printable character that starts @raw at @at, or 0 if none does. */
static u32 character_size(struct bytes raw, u32 at)
{
	u8 first = raw.at[at];
	u32 size = first >= 0xf0 ? 4 : first >= 0xe0 ? 3 : 2;

	if (first < 0xc2 || first > 0xf4)
		return (first >= ' ' && first <= '~') || first == '\n' || first == '\t';
	for (u32 i = 1; i < size; i++)
		if (at + i >= raw.size || (raw.at[at + i] & 0xc0) != 0x80)
			return 0;
	return size;
}

/*
 * The length of the text that @raw is, or 0. The kernel pads RAW with bytes that it never clears.
 */
static u32 payload_text_length(struct bytes raw)
{
	u32 length = 0, size;

	while (length < raw.size && (size = character_size(raw, length)))
		length += size;
	for (u32 i = length; i + RAW_PADDING_MAX < raw.size; i++)
		if (raw.at[i])
			return 0;
	if (length < PAYLOAD_TEXT_MIN)
		return 0;
	return raw.at[length - 1] == '\n' ? length - 1 : length;
}

static void text_raw(struct buf *line, struct bytes raw)
{
	u32 length = payload_text_length(raw);

	buf_putc(line, ':');
	if (length) {
		buf_printf(line, " %.*s", (int)length, raw.at);
		return;
	}
	for (u32 i = 0; i < min(raw.size, PAYLOAD_HEX_MAX); i++)
		buf_printf(line, " %02x", raw.at[i]);
	if (raw.size > PAYLOAD_HEX_MAX)
		buf_printf(line, " ... (%u bytes)", raw.size);
}

u64 probe_registers(const struct arch_abi *kernel, bool is_return)
{
	u64 mask = 0;

	if (is_return)
		return BIT(kernel->result);
	for (unsigned int i = 0; i < min(kernel->nr_kernel_arguments, PROBE_ARGUMENTS); i++)
		mask |= BIT(kernel->arguments[i]);
	return mask;
}

/* A register has no type: what may be a count or an errno is shown in decimal. */
static void text_register(struct buf *line, u64 value)
{
	bool is_small = (s32)value >= -ERRNO_MAX && (s32)value <= SMALL_NUMBER_MAX &&
			(value == (u32)value || value == (u64)(s32)value);

	text_number(line, is_small ? STYLE_INT : STYLE_HEX, value);
}

static bool text_probe(struct buf *line, u64 mask, const struct record *record,
		       const struct arch_abi *kernel)
{
	const struct sample *sample = &record->sample;
	unsigned int nr = kernel->nr_kernel_arguments;

	if (sample->intr_regs.nr == 1 && mask == probe_registers(kernel, true)) {
		buf_puts(line, "() = ");
		text_register(line, sample->intr_regs.at[0]);
		return true;
	}
	if (mask != probe_registers(kernel, false))
		return false;

	if ((record->misc & PERF_RECORD_MISC_CPUMODE_MASK) == PERF_RECORD_MISC_USER)
		nr = arch_of_task(kernel, sample->intr_abi)->nr_user_arguments;
	buf_putc(line, '(');
	for (unsigned int i = 0; i < min(nr, sample->intr_regs.nr); i++) {
		buf_printf(line, "%sarg%u: ", i ? ", " : "", i + 1);
		text_register(
			line,
			sample->intr_regs.at[arch_register_index(mask, kernel->arguments[i])]);
	}
	buf_putc(line, ')');
	return true;
}

/* A USDT probe says how wide each argument is, and whether it has a sign. */
static void text_sized(struct buf *line, u64 value, int size)
{
	unsigned int bytes = size < 0 ? -size : size;
	unsigned int unused = bytes && bytes < sizeof(value) ? 64 - 8 * bytes : 0;

	if (size < 0)
		text_number(line, STYLE_SIGNED, (s64)(value << unused) >> unused);
	else
		text_number(line,
			    bytes == sizeof(value) && value > UINT32_MAX ? STYLE_HEX :
									   STYLE_UNSIGNED,
			    value << unused >> unused);
}

static void text_usdt(struct buf *line, const struct event *event, const struct sample *sample,
		      const struct arch_abi *kernel)
{
	const char *at = event->arguments;
	struct probe_argument argument;

	buf_putc(line, '(');
	for (unsigned int i = 0; probe_argument_next(&at, kernel, &argument); i++) {
		int index = arch_register_index(event->attr.sample_regs_intr, argument.bit);

		buf_printf(line, "%sarg%u: ", i ? ", " : "", i + 1);
		if (argument.is_constant)
			text_sized(line, argument.value, argument.size);
		else if (index != ARCH_NONE && (u32)index < sample->intr_regs.nr)
			text_sized(line, sample->intr_regs.at[index], argument.size);
		else
			buf_putc(line, '?');
	}
	buf_putc(line, ')');
}

bool text_payload(struct buf *line, const struct event *event, const struct record *sample,
		  const struct arch_abi *kernel)
{
	if (event->layout.tracepoint)
		text_fields(line, event->layout.tracepoint, sample->sample.raw, kernel);
	else if (IS_ENABLED(CONFIG_PROBES) && kernel && event->arguments)
		text_usdt(line, event, &sample->sample, kernel);
	else if (kernel && text_probe(line, event->attr.sample_regs_intr, sample, kernel))
		return true;
	else if (sample->sample.raw.size)
		text_raw(line, sample->sample.raw);
	else
		return false;
	return true;
}

void text_event(struct buf *line, const struct event *event, const struct record *sample,
		const struct arch_abi *kernel)
{
	buf_printf(line, "%s", event->name);
	if (text_payload(line, event, sample, kernel))
		return;
	buf_putc(line, '(');
	if (sample->sample.ip)
		buf_printf(line, "ip: 0x%llx", sample->sample.ip);
	if (sample->sample.addr)
		buf_printf(line, "%saddr: 0x%llx", sample->sample.ip ? ", " : "",
			   sample->sample.addr);
	buf_putc(line, ')');
}
