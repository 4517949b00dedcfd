/* SPDX-License-Identifier: MIT */
/* The order of a file with tiers, in which a block's place says nothing about its age. */
#pragma once

#include "host/input/block_order.h"

/*
 * Takes blocks in the order of the file, and sorts them by recording, stream and sequence. Of a
 * block that is there twice the pinned one stays. Labels and the ring's state are removed.
 */
void log_order_tiers(struct log *log);
