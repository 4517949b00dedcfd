/* SPDX-License-Identifier: MIT */
/* Finds the host's copies of a device's files. A file whose build id differs is never used. */
#pragma once

#include "host/symbols/image.h"

/* Sets the image's code and debug, and what it says of other builds and of unread files. */
void locate_binaries(struct image *image);

/* Finds the file into which dwz moved a part of the image's debug file, or notes its lack. */
void locate_shared(struct image *image);
