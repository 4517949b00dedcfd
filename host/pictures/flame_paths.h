/* SPDX-License-Identifier: MIT */
/* For flames.c alone: the entries of its profiles as paths, in which those of a node are adjacent.
 */
#pragma once

#include "host/pictures/flames.h"

/* Fills flames->paths and flames->shared_names. */
void flame_paths_sort(struct flames *flames);
/* Its task, the mark of a cut stack, and its frames. */
unsigned int flame_path_depth(const struct flame_path *path);
/* @depth is from 1 to flame_path_depth(). */
struct flame_label flame_path_label(const struct flames *flames, const struct flame_path *path,
				    unsigned int depth);
