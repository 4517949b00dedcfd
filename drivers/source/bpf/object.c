// SPDX-License-Identifier: MIT
/* BPF objects, through libbpf. Programs stay attached for as long as mote holds their links. */
#include <bpf/libbpf.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "core/lib/message.h"
#include "core/lib/scan.h"
#include "core/text/syscall_table.h"
#include "drivers/kernel/permission.h"
#include "drivers/kernel/tracefs/tracefs.h"
#include "drivers/plan.h"
#include "drivers/source/bpf/bpf.h"
#include "drivers/source/perf/kinds.h"
#include "drivers/source/perf/open.h"
#include "os/stderr.h"

#define LINKS_MAX  64
#define KERNEL_BTF "/sys/kernel/btf/vmlinux"

struct channel {
	const struct bpf_map *map;
	const char *event_name;
};

static struct bpf_object *objects[BPF_OBJECTS_MAX];
static struct channel channels[BPF_MAPS_MAX];
static struct bpf_link *links[LINKS_MAX];
static unsigned int nr_objects, nr_channels, nr_links;
static int claim = -1;

/* libbpf's warnings carry the verifier's log, which is longer than any message of mote's. */
static int PRINTF(2, 0)
	print_libbpf(enum libbpf_print_level level, const char *format, va_list list)
{
	if (level == LIBBPF_DEBUG || (level == LIBBPF_INFO && !messages.verbose))
		return 0;
	return vdprintf(messages.fd, format, list);
}

static bool is_event_array(const struct bpf_map *map)
{
	return map && bpf_map__type(map) == BPF_MAP_TYPE_PERF_EVENT_ARRAY;
}

static int add_channel(const struct bpf_map *map, const char *event_name)
{
	const char *kept = plan_keep(event_name, strlen(event_name));

	if (nr_channels == ARRAY_SIZE(channels))
		return misuse("at most %d BPF maps can be connected", BPF_MAPS_MAX);
	channels[nr_channels++] = (struct channel){ map, kept };
	return kept ? 0 : -ENOSPC;
}

static int apply_term(struct bpf_object *object, const struct spec *spec,
		      const struct spec_term *term)
{
	const char *name = term->key, *dot = strrchr(name, '.');
	const struct bpf_map *map;
	BUF(map_name, SPEC_MAX);

	if (!scan_literal(&name, "map:") || !dot || strcmp(dot, ".event") || !term->value)
		return spec_error(spec, term->key, "an object takes map:MAP.event=NAME");
	buf_add(&map_name, name, dot - name);
	map = bpf_object__find_map_by_name(object, map_name.text);
	if (!is_event_array(map))
		return spec_error(spec, name, "the object has no PERF_EVENT_ARRAY named '%s'",
				  map_name.text);
	return add_channel(map, term->value);
}

/* Without terms, each map that can carry output gets an event of the same name. */
static int add_own_events(struct bpf_object *object)
{
	struct bpf_map *map = NULL;
	int error = 0;

	while (!error && (map = bpf_object__next_map(object, map)))
		if (is_event_array(map))
			error = bpf_output_new(bpf_map__name(map)) ?
					add_channel(map, bpf_map__name(map)) :
					-ENOSPC;
	return error;
}

int bpf_add_object(const struct spec *spec)
{
	struct bpf_object *object;
	int error = 0;

	if (nr_objects == ARRAY_SIZE(objects))
		return misuse("at most %d BPF objects can be loaded", BPF_OBJECTS_MAX);
	if (access(spec->name, R_OK))
		return fail(errno, "cannot read '%s': %m", spec->name);
	libbpf_set_print(print_libbpf);
	object = bpf_object__open_file(spec->name, NULL);
	if (!object)
		return fail(ENOEXEC, "'%s' is not a BPF object\nbuild it with clang -target bpf -g",
			    spec->name);
	objects[nr_objects++] = object;

	for (unsigned int i = 0; !error && i < spec->nr_terms; i++)
		error = apply_term(object, spec, &spec->terms[i]);
	return spec->nr_terms ? error : add_own_events(object);
}

static int load(struct bpf_object *object)
{
	int error = -bpf_object__load(object);
	const char *cure = "the lines above say why";

	if (!error)
		return 0;
	if (error == ENOSYS)
		cure = "the kernel needs CONFIG_BPF_SYSCALL";
	else if (error == EPERM)
		cure = permission_cure("run as root, or with CAP_BPF and CAP_PERFMON");
	else if (error == ESRCH && access(KERNEL_BTF, R_OK))
		cure = "it needs " KERNEL_BTF ", from CONFIG_DEBUG_INFO_BTF";
	return fail(error, "cannot load the BPF object '%s': %m\n%s", bpf_object__name(object),
		    cure);
}

static int attach(struct bpf_object *object)
{
	struct bpf_program *program = NULL;

	while ((program = bpf_object__next_program(object, program))) {
		if (!bpf_program__autoload(program))
			continue;
		if (nr_links == ARRAY_SIZE(links))
			return misuse("at most %d BPF programs can be attached", LINKS_MAX);
		links[nr_links] = bpf_program__attach(program);
		if (!links[nr_links])
			return fail(errno,
				    "cannot attach '%s' to '%s': %m\n"
				    "its section must name a place that this kernel has; "
				    "the kernel needs CONFIG_BPF_EVENTS",
				    bpf_program__name(program), bpf_program__section_name(program));
		nr_links++;
	}
	return 0;
}

/*
 * A tracepoint serves its users in the order they came. The entry of system calls is claimed before
 * the programs attach, and perf_source claims the exit after: so what a program says on entering or
 * leaving a call lies within that call. Returns a descriptor that holds the claim, or -1.
 */
static int claim_call_entry(void)
{
	struct perf_event_attr attr = {
		.type = PERF_TYPE_TRACEPOINT,
		.size = sizeof(attr),
		.disabled = true,
	};

	for_each_event(event) {
		if (strcmp(event->name, CALL_ENTER_EVENT))
			continue;
		attr.config = event->attr.config;
		return attr_open(&attr, 0, ANY_CPU, NO_GROUP, false);
	}
	return -1;
}

int bpf_objects_open(void)
{
	int error = 0;

	if (!nr_objects)
		return 0;
	/* libbpf looks tracepoints up in tracefs, but does not mount it. */
	tracefs_find();
	claim = claim_call_entry();
	for (unsigned int i = 0; !error && i < nr_objects; i++)
		error = load(objects[i]);
	for (unsigned int i = 0; !error && i < nr_channels; i++)
		error = bpf_output_connect(channels[i].event_name, bpf_map__fd(channels[i].map));
	for (unsigned int i = 0; !error && i < nr_objects; i++)
		error = attach(objects[i]);
	return error;
}

void bpf_objects_close(void)
{
	while (nr_links)
		bpf_link__destroy(links[--nr_links]);
	while (nr_objects)
		bpf_object__close(objects[--nr_objects]);
	if (claim >= 0)
		close(claim);
}
