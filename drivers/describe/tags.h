/* SPDX-License-Identifier: MIT */
/* Tags: what the owner says about the device, such as its id and firmware, in every segment. */
#pragma once

#include "core/lib/option.h"

/* --tag KEY=VALUE, and --tag-file KEY=PATH[:VARIABLE]. The text must last. */
option_fn tag_add, tag_add_file;

bool tags_given(void);
/*
 * Reads the files, the first time that it is called. It may block, and any one thread may call it.
 * A file that gives no value is reported, and costs only its tag.
 */
void tags_read_files(void);
