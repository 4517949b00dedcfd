// SPDX-License-Identifier: MIT
/* The part of image.h that turns addresses into frames, and tells what it had to do without. */
#include "core/lib/message.h"
#include "host/symbols/debug_data.h"
#include "host/symbols/intern.h"
#include "host/symbols/jit_maps.h"
#include "host/symbols/locate.h"
#include "host/symbols/plt.h"
#include "host/symbols/settings.h"
#include "host/symbols/source_lines.h"
#include "host/symbols/unwind_bounds.h"

/* The most files whose unread debug data is told on standard error. */
#define UNREAD_TOLD_MAX 8

/* Code that the kernel maps into a process, which no file has. */
static const char *trampoline_name(const struct image *image)
{
	static const char *const names[][2] = {
		{ "[sigpage]", "sigreturn_trampoline" },
		{ "[vectors]", "kuser_helper" },
		{ "[vsyscall]", "vsyscall" },
		{ "[uprobes]", "uprobe_trampoline" },
		{ "[uprobes-trampoline]", "uprobe_trampoline" },
	};

	for (size_t i = 0; i < ARRAY_SIZE(names); i++)
		if (g_str_equal(image->raw_path, names[i][0]))
			return printable(names[i][1], SIZE_MAX);
	return NULL;
}

/* Only the report has room for them all, and only at its end. */
static void tell_of_first_miss(const struct image *image)
{
	static bool warned;

	if (warned || symbol_settings.no_hint || image->debug || image->object.kind != OBJECT_FILE)
		return;
	warned = true;
	say("%s %s, so its functions have no names\n"
	    "give the device's files to --sysroot or --symbols; 'report' ends with all that it lacks",
	    image->object.path,
	    image->is_rebuilt ? "has been rebuilt since the recording" :
	    image->rejected   ? "is here only as another build" :
				"was not found");
}

static void tell_of_unread(const struct image *image)
{
	static unsigned int nr_told;

	if (symbol_settings.no_hint || ++nr_told > UNREAD_TOLD_MAX + 1)
		return;
	if (nr_told > UNREAD_TOLD_MAX)
		say("more files have debug data that is not used\n'report -g' ends with them all");
	else
		say("debug data of %s is not used\n%s", image->object.path, image->unread);
}

/* Most reasons come to light only when the data is needed. */
static void collect_unread(struct image *image)
{
	if (image->unread || !image->debug)
		return;
	image->unread = image->debug->unread ?: image->code ? image->code->unread : NULL;
	if (image->unread)
		tell_of_unread(image);
}

void image_load(struct image *image)
{
	enum object_kind kind = image->object.kind;

	if (image->loaded)
		return;
	image->loaded = true;
	if (kind == OBJECT_NONE || kind == OBJECT_KSYMBOL || kind == OBJECT_ANONYMOUS ||
	    trampoline_name(image))
		return;

	if (!image->debug)
		locate_binaries(image);
	if (image->debug) {
		locate_shared(image);
		debug_data_check(image->debug);
		/* A file of debug data has lost what the dynamic linker reads. */
		image->symbols = binary_symbols(image->debug->has_symtab ? image->debug :
						image->code		 ?:
									   image->debug);
	}
	if (image->is_doubtful && !symbol_settings.no_hint)
		say("%s has been rebuilt or changed since the recording, so its names may be wrong\n"
		    "give the file that ran to --symbols, and link with -Wl,--build-id",
		    image->object.path);
	if (image->unread)
		tell_of_unread(image);
	else
		tell_of_first_miss(image);
	collect_unread(image);
}

bool image_address(struct image *image, u64 offset, u64 *address)
{
	image_load(image);
	*address = offset;
	return image->debug &&
	       binary_address(image->code ?: image->debug, offset, image->text_offset, address);
}

static bool name_stub(struct image *image, u64 address, struct frame *frame)
{
	g_autofree char *name = NULL;
	struct symbol stub;

	if (!image->plt)
		image->plt = plt_new(image->code, image->symbols);
	if (!plt_stub_at(image->plt, address, &stub))
		return false;
	name = g_strconcat(function_name(stub.name), PLT_SUFFIX, NULL);
	frame->function = printable(name, SIZE_MAX);
	frame->offset = address - stub.start;
	return true;
}

static const struct symbol *bounds_at(struct image *image, u64 address)
{
	if (!image->bounds)
		image->bounds = unwind_bounds(image->code);
	return symtab_at(image->bounds, address);
}

/* A symbol without a size is a guess, which a stub or an entry in the unwind tables overrules. */
static bool find_function(struct image *image, u64 address, struct frame *frame)
{
	const struct symbol *symbol = symtab_at(image->symbols, address), *bounds = NULL;

	if ((!symbol || symbol->open_ended) && image->code && image->object.kind == OBJECT_FILE) {
		if (name_stub(image, address, frame))
			return true;
		if (!symbol || (!image->debug->has_symtab && !g_str_equal(symbol->name, PLT_NAME)))
			bounds = bounds_at(image, address);
	}
	if (bounds && (!symbol || bounds->start > symbol->start)) {
		frame->has_start = true;
		frame->offset = address - bounds->start;
	} else if (symbol) {
		frame->function = function_name(symbol->name);
		frame->offset = address - symbol->start;
	}
	return symbol || bounds;
}

const struct frame *image_describe(struct image *image, u64 address, struct frame frame)
{
	const struct frame *innermost;

	if (!find_function(image, address, &frame))
		return NULL;
	if (!image->source && !symbol_settings.no_source)
		image->source = source_new(image->debug);
	innermost = image->source ? source_expand(image->source, address, frame) :
				    frame_intern(&frame);
	collect_unread(image);
	return innermost;
}

static const struct frame *resolve(struct image *image, u64 offset)
{
	struct frame bare = { .object = &image->object, .address = offset };
	const struct frame *frame = NULL;
	u64 address;

	if (image->jit)
		frame = jit_describe(image, offset, bare);
	else if (image_address(image, offset, &address))
		frame = image_describe(image, address, bare);
	else
		bare.function = trampoline_name(image);
	return frame ?: frame_intern(&bare);
}

const struct frame *image_frame(struct image *image, u64 offset)
{
	const struct frame *frame;

	if (!image->frames)
		image->frames = number_table_new(NULL);
	frame = g_hash_table_lookup(image->frames, &offset);
	if (!frame) {
		frame = resolve(image, offset);
		g_hash_table_insert(image->frames, (void *)&frame->address, (void *)frame);
	}
	return frame;
}
