/* SPDX-License-Identifier: MIT */
/* The pieces of 'mote send --since' in an input, which may overlap, be cut short or be missing. */
#pragma once

#include "core/block/send_cursor.h"
#include "host/input/block_order.h"

/* Whether the block is the head of a piece, or of a part of one; it then fills in @head. */
bool piece_head_read(const struct found *found, struct piece_head *head);

/*
 * Takes blocks in the order of the file. Where pieces are of a ring that took another's place, it
 * numbers their recordings on from that one's. Returns whether there are any pieces.
 */
bool log_join_pieces(struct log *log);

/* The cursor up to which all has arrived. Returns false if no piece has begun to. */
bool log_find_cursor(const struct log *log, struct send_cursor *cursor);
