// SPDX-License-Identifier: MIT
#include "drivers/describe/kernel_lookups.h"

#include "core/lib/message.h"
#include "core/recorder/emit.h"
#include "drivers/describe/warnings.h"
#include "drivers/kernel/proc/symbol_search.h"
#include "drivers/plan.h"
#include "os/clock.h"
#include "os/worker.h"

/* A short run needs just the pass at its end, and a boot has better use for the CPU. */
#define FIRST_PASS    (30 * NSEC_PER_SEC)
#define PASS_INTERVAL (600 * NSEC_PER_SEC)
/*
 * After a change of load, a power cut would leave much without names. If one lookup in MANY_MISSES
 * fails, on at least MANY_ADDRESSES, passes may take up to a PASS_SHARE-th of a CPU.
 */
#define MANY_MISSES    8
#define MANY_ADDRESSES 32
#define PASS_SHARE     50

static struct symbol_table known;
static struct address_set wanted;
static u64 nr_lookups, nr_misses; /* since the last pass began */

/* The worker's, while a pass is under way. */
static struct symbol_search search;
static int search_error;
static u64 search_cost;

static struct worker worker;
static struct waker waker;
static u32 nr_requested, nr_begun, nr_collected;
static u8 owed; /* the askers that have yet to get the last pass's names */
static u64 collected_at;

static u8 asker_of(const struct recorder *recorder)
{
	return !recorder ? 0 : recorder_is_logbook(recorder) ? 2 : 1;
}

static void emit_symbol(struct recorder *recorder, const struct symbol_table *table,
			const struct symbol *symbol)
{
	const char *name = symbol_name(table, symbol);

	if (name[0] && described_add(&recorder->described, SUBJECT_FUNCTION, symbol->address))
		emit_note(recorder, NOTE_SYMBOL, symbol->address, symbol->size, name, strlen(name));
}

static void run_pass(struct worker *unused)
{
	u64 begun = clock_read(CLOCK_THREAD_CPUTIME_ID);

	search_error = symbol_search_run(&search);
	search_cost = clock_read(CLOCK_THREAD_CPUTIME_ID) - begun;
}

static void take_results(void)
{
	address_set_answer(&wanted, &search.found);
	symbol_table_merge(&known, &search.found);
	for (u32 i = 0; i < search.found.nr; i++)
		owed |= search.found.symbols[i].askers;
	verbose("a pass over kallsyms found %u functions in %llu ms", search.found.nr,
		search_cost / NSEC_PER_MSEC);
	if (search_error != -EPERM && search_error != -ENOENT)
		return;
	plan.no_symbols = true;
	address_set_clear(&wanted);
	say("kernel functions get no names: /proc/kallsyms %pL",
	    search_error == -EPERM ?
		    "hides its addresses\nit takes CAP_SYSLOG, and kernel.kptr_restrict below 2" :
		    "is missing\nit needs /proc and CONFIG_KALLSYMS");
}

static void pass_here(void)
{
	symbol_search_prepare(&search, &wanted);
	run_pass(NULL);
	take_results();
}

void kernel_function_want(struct recorder *recorder, u64 address)
{
	static bool has_warned;
	const struct symbol *symbol = symbol_find(&known, address);

	nr_lookups++;
	if (symbol && recorder)
		emit_symbol(recorder, &known, symbol);
	/* A field may hold a null or a user's address; a 64-bit kernel has the upper half. */
	if (symbol || !address || address == NEVER || (address >> 32 && !(address >> 63)))
		return;
	nr_misses++;
	if (!recorder && wanted.nr == SYMBOLS_MAX)
		pass_here();
	if (address_set_add(&wanted, address, asker_of(recorder)) || has_warned)
		return;
	has_warned = true;
	warning_add("some kernel functions have no names: raise CONFIG_KERNEL_SYMBOLS_MAX");
}

const char *kernel_function_name(u64 address)
{
	const struct symbol *symbol = symbol_find(&known, address);

	if (!symbol && !plan.no_symbols) {
		kernel_function_want(NULL, address);
		if (wanted.nr)
			pass_here();
		symbol = symbol_find(&known, address);
	}
	return symbol ? symbol_name(&known, symbol) : "";
}

const char *kernel_function_known(u64 address)
{
	const struct symbol *symbol = symbol_find(&known, address);

	return symbol ? symbol_name(&known, symbol) : NULL;
}

void kernel_functions_forget(void)
{
	symbol_table_clear(&known);
}

/* Takes what is finished, and begins the next pass if one has been requested. */
static void advance(void)
{
	if (!worker_is_idle(&worker))
		return;
	if (nr_collected != nr_begun) {
		take_results();
		nr_collected = nr_begun;
		collected_at = clock_read(CLOCK_MONOTONIC);
	}
	if (owed || nr_requested == nr_begun)
		return;
	nr_begun++;
	if (!wanted.nr) {
		nr_collected = nr_begun;
		return;
	}
	nr_lookups = nr_misses = 0;
	symbol_search_prepare(&search, &wanted);
	worker_wake(&worker);
}

static u32 request(struct lookups *lookups)
{
	if (wanted.nr)
		nr_requested = nr_begun + 1;
	advance();
	return nr_requested;
}

static bool is_done(struct lookups *lookups, u32 ticket, bool wait)
{
	advance();
	if (wait && nr_collected != nr_begun) {
		worker_wait(&worker, -1);
		advance();
	}
	return (s32)(nr_collected - ticket) > 0 || (nr_collected == ticket && !owed);
}

static bool has_found(struct lookups *lookups, const struct recorder *recorder)
{
	return owed & asker_of(recorder);
}

static void emit_found(struct lookups *lookups, struct recorder *recorder)
{
	for (u32 i = 0; i < search.found.nr; i++) {
		if (search.found.symbols[i].askers & asker_of(recorder)) {
			recorder_prepare(recorder);
			emit_symbol(recorder, &search.found, &search.found.symbols[i]);
		}
	}
	owed &= ~asker_of(recorder);
	advance();
}

struct lookups kernel_lookups = { request, is_done, has_found, emit_found };

int kernel_lookups_start(void)
{
	return worker_start(&worker, run_pass);
}

static int open_source(struct loop *loop)
{
	waker.fd = worker_fd(&worker);
	if (worker.tid)
		loop_add_waker(loop, &waker);
	return 0;
}

static u64 next_pass_at(const struct loop *loop)
{
	bool misses_much = nr_misses * MANY_MISSES > nr_lookups && wanted.nr >= MANY_ADDRESSES;

	if (wanted.nr >= SYMBOLS_MAX / 2)
		return 0;
	if (!collected_at)
		return loop->started + FIRST_PASS;
	return collected_at +
	       (misses_much ? min(search_cost * PASS_SHARE, PASS_INTERVAL) : PASS_INTERVAL);
}

static void tick(struct loop *loop)
{
	if (!worker.tid || (!wanted.nr && !waker.ready))
		return;
	advance();
	if (wanted.nr && nr_collected == nr_begun && loop->monotonic >= next_pass_at(loop))
		request(&kernel_lookups);
}

const struct source kernel_lookup_source = {
	.open = open_source,
	.tick = tick,
};
