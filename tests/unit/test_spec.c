// SPDX-License-Identifier: MIT
/* The syntax of events, and the generic names. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include <cmocka.h>
#undef fail

#include "core/event/names.h"
#include "core/event/spec.h"
#include "core/lib/message.h"
#include "os/stderr.h"

static int describe(void *context, struct spec *spec)
{
	static const char kinds[] = "name trace mem kprobe kretprobe uprobe uretprobe usdt object";
	struct buf *out = context;

	buf_puts(out, !out->length ? "" : spec->in_group && !spec->opens_group ? " + " : " ; ");
	words_get(kinds, spec->kind, out);
	buf_printf(out, " %s", spec->name);
	if (spec->detail)
		buf_printf(out, " %s", spec->detail);
	for (unsigned int i = 0; i < spec->nr_terms; i++)
		buf_printf(out, " [%s=%s]", spec->terms[i].key, spec->terms[i].value ?: "none");
	for (unsigned int bit = 0; SPEC_MODIFIERS[bit]; bit++)
		if (spec->modifiers >> bit & 1)
			buf_printf(out, " :%c", SPEC_MODIFIERS[bit]);
	if (spec->precise)
		buf_printf(out, " p%u", spec->precise);
	return 0;
}

static void cuts_every_form_into_words(void **state)
{
	static const char *const cases[][2] = {
		{ "cycles", "name cycles" },
		{ " cycles:ukpp , cs\r\n", "name cycles :u :k p2 ; name cs" },
		{ "cpu/event=0x3c, umask = 1,inv/u,r1a8:k",
		  "name cpu [event=0x3c] [umask=1] [inv=none] :u ; name r1a8 :k" },
		{ "cs/name='a,b/c}'/:D", "name cs [name=a,b/c}] :D" },
		{ "cpu//", "name cpu" },
		{ "{cpu-clock,cycles:k}:S,{a/x=1,y=2/, b}",
		  "name cpu-clock :S + name cycles :k :S ; name a [x=1] [y=2] + name b" },
		{ "sched:*,syscalls:*sleep*:u", "trace sched * ; trace syscalls *sleep* :u" },
		{ "sched:sched_switch/call-graph=dwarf/",
		  "trace sched sched_switch [call-graph=dwarf]" },
		{ "mem:0x1000,mem:0x1000/8:rw:u,mem:4:k",
		  "mem 0x1000 ; mem 0x1000/8 rw :u ; mem 4 :k" },
		{ "mem:0x10/2/name=a/,mem:0x10/name=b/",
		  "mem 0x10/2 [name=a] ; mem 0x10 [name=b]" },
		{ "kprobe:f.part.o+4,kretprobe:g/name=x/",
		  "kprobe f.part.o+4 ; kretprobe g [name=x]" },
		{ "uprobe:/bin/a.o/sh:0x40/name=x/,uretprobe:./b:12:u",
		  "uprobe /bin/a.o/sh 0x40 [name=x] ; uretprobe ./b 12 :u" },
		{ "uprobe:/a/b:f+4:u,usdt:/a/b:demo:tick:u,usdt:./b:p:u/name=p:u/",
		  "uprobe /a/b f+4 :u ; usdt /a/b demo:tick :u ; usdt ./b p:u [name=p:u]" },
		{ "bpf-output/no-inherit,name=evt/,./a/p.bpf.o/map:channel.event=evt/,/q.o",
		  "name bpf-output [no-inherit=none] [name=evt] ; "
		  "object ./a/p.bpf.o [map:channel.event=evt] ; object /q.o" },
	};

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		BUF(out, MESSAGE_MAX);

		assert_int_equal(spec_each(cases[i][0], describe, &out), 0);
		assert_string_equal(out.text, cases[i][1]);
	}
}

/* Checks the message, and that its mark is under the text that @place is the rest of. */
static void expect_refusal(const char *list, const char *problem, const char *place)
{
	char text[MESSAGE_MAX] = "";
	const char *shown, *marks;
	BUF(out, MESSAGE_MAX);

	messages.fd = memfd_create("messages", 0);
	assert_int_equal(spec_each(list, describe, &out), -EMISUSE);
	assert_true(pread(messages.fd, text, sizeof(text) - 1, 0) > 0);
	close(messages.fd);
	if (!strstr(text, problem))
		assert_string_equal(text, problem);
	shown = strchr(text, '\n') + 1;
	marks = strchr(shown, '\n') + 1;
	assert_memory_equal(shown + (strchr(marks, '^') - marks), place, strlen(place));
}

static void points_at_mistakes(void **state)
{
	char endless[2 * SPEC_MAX] = "";

	expect_refusal("", "expected an event", "\n");
	expect_refusal("a,,b", "expected an event", ",b");
	expect_refusal("a,", "expected an event", "\n");
	expect_refusal("{}", "expected an event", "}");
	expect_refusal("a:", "expected a modifier", "\n");
	expect_refusal("cs,a/x=1/uz", "expected a modifier", "z");
	expect_refusal("a:pppp", "most precise", "a");
	expect_refusal("a/x=1", "expected a '/'", "\n");
	expect_refusal("a/=1/", "name of a term", "=1");
	expect_refusal("a/x='1/", "quote", "'1");
	expect_refusal("{a,b", "expected a '}'", "\n");
	expect_refusal("{a,{b}}", "expected a '}'", "{b");
	expect_refusal("{a}:z", "expected a comma", "z");
	expect_refusal("a}", "expected a comma", "}");
	expect_refusal("\033[2J,b}", "expected a comma", "}");
	expect_refusal("a/a,b,c,d,e,f,g,h,i,j,k,l,m,n,o,p,q/", "more than 16 terms", "q/");
	memset(endless, 'x', sizeof(endless) - 1);
	expect_refusal(endless, "longer than", "xxx");
}

static void suggests_only_what_is_near(void **state)
{
	static const char *const cases[][2] = { { "cylces", "cycles" },
						{ "CPU_clock", "cpu-clock" },
						{ "bananas", "" } };
	static const char *const names[] = { "cs", "ref-cycles", "cycles", "cpu-clock",
					     "task-clock" };

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		struct suggestion suggestion = { .wanted = cases[i][0] };

		for (size_t j = 0; j < ARRAY_SIZE(names); j++)
			suggestion_offer(&suggestion, names[j]);
		assert_string_equal(suggestion.best, cases[i][1]);
	}
}

static int check_name(void *count, const char *name, u32 type, u64 config)
{
	struct perf_event_attr attr;

	assert_true(event_find_generic(name, strlen(name), &attr) || event_find_cache(name, &attr));
	assert_int_equal(attr.type, type);
	assert_int_equal(attr.config, config);
	++*(int *)count;
	return 0;
}

static void every_generic_name_leads_back_to_its_event(void **state)
{
	int count = 0;

	event_each_generic(check_name, &count);
	assert_int_equal(count, 10 + 12 + 7 * 3 * 2);
}

static void knows_other_spellings(void **state)
{
	struct perf_event_attr attr;

	assert_true(event_find_cache("l1d-write-miss", &attr));
	assert_int_equal(attr.config, 0x10100);
	assert_true(event_find_cache("dTLB-load-misses", &attr));
	assert_int_equal(attr.config, 0x10003);
	assert_false(event_find_cache("LLC-loads-often", &attr));
	assert_true(event_find_raw("r1A8", &attr));
	assert_int_equal(attr.config, 0x1a8);
	assert_false(event_find_raw("reads", &attr));
	assert_false(event_find_raw("r11111111111111111", &attr));
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(cuts_every_form_into_words),
		cmocka_unit_test(points_at_mistakes),
		cmocka_unit_test(suggests_only_what_is_near),
		cmocka_unit_test(every_generic_name_leads_back_to_its_event),
		cmocka_unit_test(knows_other_spellings),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
