/* SPDX-License-Identifier: MIT */
/*
 * Sorting a stream by time, in no more memory than its disorder needs. The first pass notes which
 * records come late. The second holds a record back only while an earlier one is still to come,
 * which is as soon as any FINISHED_ROUND could release it. Equal times keep their order.
 */
#pragma once

#include <glib.h>

#include "core/record/record.h"

/* The most bytes that are held back. Past it, records go out as they are. */
#define ORDER_HELD_MAX (512ull * MIB)

struct disorder {
	GArray *late; /* of time_order.c's struct late */
	u64 latest;
};

void disorder_init(struct disorder *disorder);
void disorder_clear(struct disorder *disorder);
/* Takes the time of the record at @index in the stream, for each in turn. */
void disorder_add(struct disorder *disorder, u64 index, u64 time);

/* What a record's place in the stream says about it. */
struct place {
	u64 index, offset, time;
	u64 thinning;
	bool in_logbook;
	bool is_repeat; /* it must not be counted or shown: the other tier has the same */
};

/* Anything but 0 is passed on to the caller of order_put(). */
typedef int order_fn(void *context, struct record *record, const struct place *place);

struct order *order_new(const struct disorder *disorder, order_fn *take, void *context);
/* Returns whether the limit made some records go out too early. */
bool order_free(struct order *order);
/* Takes the next record. By the stream's last one, all have gone out. */
int order_put(struct order *order, struct record *record, const struct place *place);
