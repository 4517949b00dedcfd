/* SPDX-License-Identifier: MIT */
/*
 * Writes records as a plain stream of one recording, through the device's own encoder. The file
 * is the caller's, who finds any write error with ferror().
 */
#pragma once

#include <stdio.h>

#include "core/record/note.h"

struct stream;

struct stream *stream_open(FILE *file);
void stream_append(struct stream *stream, const struct record *record);
/* These notes have no time. */
void stream_note(struct stream *stream, enum note_type type, u64 a, u64 b, const void *data,
		 size_t size);
/* A NOTE_FILE in as many pieces as it takes. A name too long for a note is left out. */
void stream_file(struct stream *stream, const char *name, const void *bytes, size_t size);
/* The same as a zstd frame, for bytes that the codec has no model of. */
void stream_packed_file(struct stream *stream, const char *name, const void *bytes, size_t size);
/* Flushes and frees. Returns the bytes written. */
u64 stream_close(struct stream *stream);
