// SPDX-License-Identifier: MIT
#include "host/symbols/kernel_frames.h"

#include <string.h>

#include "core/ftrace/entry.h"
#include "core/lib/message.h"
#include "host/symbols/intern.h"
#include "host/symbols/mapfile.h"
#include "host/symbols/function_table.h"

/* What kallsyms gives as the modules of generated code. Those of ftrace and kprobes start so. */
#define BPF_MODULE     "[bpf]"
#define BUILTIN_MODULE "[__builtin__"
/* kallsyms has no sizes, and these get a page each. */
#define TRAMPOLINE_SIZE_MAX (4 * KIB)

struct kernel {
	const GArray *symbols;
	struct image *image;
	struct space *modules;
	GTree *listed; /* the starts of the modules that were mapped at listed_at */
	u64 listed_at;
	struct space *generated;
	GHashTable *frames; /* by address, for all but generated code */

	const char *anchor;
	u64 anchor_address; /* or 0 */
	bool prepared;
	u64 vmlinux_slide, kallsyms_slide; /* what KASLR added to their addresses */
};

static struct binary *vmlinux;
static struct kallsyms kallsyms;

int kernel_use_vmlinux(const char *path)
{
	vmlinux = binary_open(path);
	if (!vmlinux && !g_file_test(path, G_FILE_TEST_EXISTS))
		return fail(ENOENT, "cannot read --vmlinux '%s': %m", path);
	if (!vmlinux || !vmlinux->has_symtab)
		return fail(ENOEXEC,
			    "'%s' is not an ELF file with symbols\n"
			    "give --vmlinux the vmlinux at the top of the kernel's build tree",
			    path);
	return 0;
}

int kernel_use_kallsyms(const char *path)
{
	return mapfile_read_kallsyms(&kallsyms, path);
}

bool kernel_file_given(void)
{
	return vmlinux || kallsyms.kernel;
}

static int compare_addresses(const void *a, const void *b, void *unused)
{
	return compare(*(const u64 *)a, *(const u64 *)b);
}

struct kernel *kernel_new(const GArray *symbols)
{
	struct kernel *kernel = g_new0(struct kernel, 1);

	kernel->symbols = symbols;
	kernel->image = image_get(OBJECT_KERNEL, KERNEL_PATH, NULL);
	kernel->listed = g_tree_new_full(compare_addresses, NULL, g_free, NULL);
	kernel->frames = number_table_new(NULL);
	return kernel;
}

void kernel_free(struct kernel *kernel)
{
	space_release(kernel->modules);
	g_tree_unref(kernel->listed);
	space_release(kernel->generated);
	g_hash_table_unref(kernel->frames);
	g_free(kernel);
}

/*
 * From Linux 6.4 a module's size in /proc/modules includes data that lies elsewhere, and perf and
 * mote 0.1 take it for one range. Modules that are listed together do not replace each other.
 */
static u64 end_among_listed(struct kernel *kernel, const struct mapping *mapping, u64 time)
{
	GTreeNode *next;

	if (time != kernel->listed_at)
		g_tree_remove_all(kernel->listed);
	kernel->listed_at = time;
	g_tree_insert(kernel->listed, g_memdup2(&mapping->start, sizeof(u64)), NULL);
	next = g_tree_upper_bound(kernel->listed, &mapping->start);
	return next ? min(mapping->end, *(const u64 *)g_tree_node_key(next)) : mapping->end;
}

void kernel_map_module(struct kernel *kernel, const struct mapping *mapping, u64 time)
{
	const struct mapping *old = space_find(kernel->modules, mapping->start);
	struct mapping text = *mapping;

	text.end = end_among_listed(kernel, mapping, time);
	if (old && old->image == mapping->image && old->start == mapping->start)
		return;
	space_map(&kernel->modules, &text);
	g_hash_table_remove_all(kernel->frames);
}

void kernel_map_text(struct kernel *kernel, const struct mapping *mapping, const char *anchor)
{
	if (kernel->image == mapping->image && kernel->anchor_address == mapping->offset)
		return;
	kernel->image = mapping->image;
	kernel->anchor = printable(anchor, SIZE_MAX);
	kernel->anchor_address = mapping->offset;
	kernel->prepared = false;
	g_hash_table_remove_all(kernel->frames);
}

static struct image *generated_image(bool is_bpf)
{
	return image_get(OBJECT_KSYMBOL, is_bpf ? BPF_MODULE : "[trampoline]", NULL);
}

void kernel_map_ksymbol(struct kernel *kernel, u64 start, u64 end, bool is_bpf, const char *name)
{
	struct mapping mapping = { .start = start, .end = end };

	if (name) {
		mapping.image = generated_image(is_bpf);
		mapping.function = printable(name, SIZE_MAX);
	}
	space_map(&kernel->generated, &mapping);
}

static void offer_vmlinux(struct image *image)
{
	const char *wanted = image->object.build_id;

	if (!vmlinux || image->loaded)
		return;
	if (!wanted || wanted == vmlinux->build_id) {
		image->code = image->debug = vmlinux;
		return;
	}
	image->rejected = printable(vmlinux->path, SIZE_MAX);
	say("'%s' is not used: its build id is %s, and the recorded kernel's is %s", vmlinux->path,
	    vmlinux->build_id ?: "missing", wanted);
}

static u64 slide_from(const struct kernel *kernel, u64 linked_anchor)
{
	return linked_anchor && kernel->anchor_address ? kernel->anchor_address - linked_anchor : 0;
}

static void prepare(struct kernel *kernel)
{
	struct image *image = kernel->image;
	const char *anchor = kernel->anchor ?: "";

	kernel->prepared = true;
	offer_vmlinux(image);
	image_load(image);
	if (image->debug)
		kernel->vmlinux_slide = slide_from(kernel,
						   binary_symbol_value(image->debug, anchor));
	kernel->kallsyms_slide = slide_from(kernel, strcmp(anchor, "_stext") ? kallsyms.text :
									       kallsyms.stext);
}

static const struct frame *name_frame(struct frame frame, const char *function, u64 offset)
{
	frame.function = function;
	frame.offset = offset;
	return frame_intern(&frame);
}

static const struct frame *from_table(const GArray *symbols, u64 address, struct frame frame)
{
	const struct symbol *symbol = symtab_at(symbols, address);

	return symbol ? name_frame(frame, function_name(symbol->name), address - symbol->start) :
			NULL;
}

/* A kallsyms from another boot has the module elsewhere, with its first function at its start. */
static const struct frame *from_module_kallsyms(const struct mapping *module, struct frame frame)
{
	const GArray *symbols = kallsyms.modules ?
					g_hash_table_lookup(kallsyms.modules, frame.object->name) :
					NULL;
	u64 first;

	if (!symbols)
		return NULL;
	first = g_array_index(symbols, struct symbol, 0).start;
	if (first >= module->start && first < module->end)
		return from_table(symbols, frame.address, frame);
	return from_table(symbols, frame.address - module->start + first, frame);
}

static bool is_generated(const char *module)
{
	return g_str_equal(module, BPF_MODULE) || g_str_has_prefix(module, BUILTIN_MODULE);
}

/* Generated code lies elsewhere in each boot, so this takes a kallsyms of the recorded one. */
static const struct frame *from_generated_kallsyms(const struct kernel *kernel, struct frame frame)
{
	const struct symbol *nearest = NULL;
	GHashTableIter modules;
	void *name, *symbols;
	bool is_bpf = false;

	if (!kallsyms.modules || kernel->kallsyms_slide)
		return NULL;
	g_hash_table_iter_init(&modules, kallsyms.modules);
	while (g_hash_table_iter_next(&modules, &name, &symbols)) {
		const struct symbol *symbol = is_generated(name) ?
						      symtab_at(symbols, frame.address) :
						      NULL;

		if (symbol && (!nearest || symbol->start > nearest->start)) {
			nearest = symbol;
			is_bpf = g_str_equal(name, BPF_MODULE);
		}
	}
	if (!nearest || (!is_bpf && frame.address - nearest->start >= TRAMPOLINE_SIZE_MAX))
		return NULL;
	frame.object = &generated_image(is_bpf)->object;
	return name_frame(frame, function_name(nearest->name), frame.address - nearest->start);
}

static const struct frame *from_recording(const struct kernel *kernel, struct frame frame)
{
	const struct kernel_symbol *symbol = last_at_or_below(kernel->symbols, frame.address);
	g_autofree char *module = NULL;

	if (!symbol || frame.address - symbol->address >= max(symbol->size, 1))
		return NULL;
	module = symbol->module ? g_strdup_printf("[%s]", symbol->module) : NULL;
	if (module && is_generated(module))
		frame.object = &generated_image(g_str_equal(module, BPF_MODULE))->object;
	/* The kernel reports no mapping for a module that was loaded during the recording. */
	else if (module && frame.object->kind == OBJECT_KERNEL)
		frame.object = &image_get(OBJECT_MODULE, module, NULL)->object;
	return name_frame(frame, symbol->name, frame.address - symbol->address);
}

static const struct frame *from_module_file(const struct mapping *module, struct frame frame)
{
	image_load(module->image);
	return image_describe(module->image, mapping_offset(module, frame.address), frame);
}

static const struct frame *resolve(struct kernel *kernel, u64 address)
{
	const struct mapping *module = space_find(kernel->modules, address);
	struct frame frame = { .kernel = true, .address = address };

	if (address == FTRACE_TRAMPOLINE_MARKER) {
		frame.object = &generated_image(false)->object;
		return name_frame(frame, printable(FTRACE_TRAMPOLINE_NAME, SIZE_MAX), 0);
	}
	if (module) {
		frame.object = &module->image->object;
		return from_module_kallsyms(module, frame)     ?:
			       from_recording(kernel, frame)   ?:
			       from_module_file(module, frame) ?:
								 frame_intern(&frame);
	}
	if (!kernel->prepared)
		prepare(kernel);
	frame.object = &kernel->image->object;
	return image_describe(kernel->image, address - kernel->vmlinux_slide, frame)	    ?:
		       from_table(kallsyms.kernel, address - kernel->kallsyms_slide, frame) ?:
		       from_recording(kernel, frame)					    ?:
		       from_generated_kallsyms(kernel, frame)				    ?:
		       frame_intern(&frame);
}

const struct frame *kernel_frame(struct kernel *kernel, u64 address)
{
	const struct mapping *generated = space_find(kernel->generated, address);
	const struct frame *frame;

	if (generated) {
		struct frame place = { .object = &generated->image->object,
				       .kernel = true,
				       .address = address };

		return name_frame(place, generated->function, mapping_offset(generated, address));
	}
	frame = g_hash_table_lookup(kernel->frames, &address);
	if (!frame) {
		frame = resolve(kernel, address);
		g_hash_table_insert(kernel->frames, (void *)&frame->address, (void *)frame);
	}
	return frame;
}
