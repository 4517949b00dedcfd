/* SPDX-License-Identifier: MIT */
/*
 * The lossless codec: records to the payloads of blocks, and back.
 *
 * Records are coded in runs. A run is one stretch of the range coder and ends at a flush; it fills
 * one block, or several when BLOCK_MORE says so. The model lives on from run to run, until a
 * restart. A restart declares the model's sizes, and each layout is declared at its first use
 * after one, so decoding can begin at any restart with no other knowledge.
 *
 * The caller owns all storage. Decoding gives a record that synthesizes to the same bytes.
 *
 * The model sees a record's bytes as a little-endian device has them: the encoder swaps them on the
 * way in, and the decoder on the way out. It has no formats, so payloads leave it little-endian.
 */
#pragma once

#include "core/codec/record_swap.h"
#include "core/record/fields.h"
#include "core/record/record.h"

/* Gets each finished payload with its flags: BLOCK_RESTART, _SEGMENT, _MORE and _FAST. */
typedef void payload_fn(void *context, unsigned int flags, const void *payload, size_t size);

struct codec;
struct decoder;

struct encoder_setup {
	unsigned int model_bits; /* scales every table of the model: CONFIG_CODEC_MODEL_BITS */
	u32 time_unit;		 /* nanoseconds, at least 1: times that it divides cost less */
	size_t payload_size;	 /* at most BLOCK_PAYLOAD_MAX */
	payload_fn *emit;
	void *context;
};

#define CODEC_MODEL_BITS_MIN 9
#define CODEC_MODEL_BITS_MAX 15

/* The bytes, aligned to 8, that a codec needs: a constant expression. */
#define CODEC_MEMORY(model_bits) (CODEC_FIXED_MEMORY + (68u << (model_bits)))
#define CODEC_FIXED_MEMORY	 ((HAS_RARE_FIELDS ? 97 : 28) * KIB + CODEC_SWAP_ROOM)
#define CODEC_SWAP_ROOM		 (CPU_IS_BIG_ENDIAN ? SWAP_ROOM : 0)

/* Its first block starts a segment. @memory need not be clear. */
struct codec *encoder_init(void *memory, const struct encoder_setup *setup);
/* Codes a record. A run ends by itself when its payload is nearly full. */
void encoder_put(struct codec *codec, const struct record *record);
/* The same in far less time and more bytes, if the record is a plain sample of a tracepoint. */
void encoder_put_fast(struct codec *codec, const struct record *record);
/*
 * Faster still, for a sample that has only TID, TIME, CPU and RAW. Returns false, and does nothing,
 * unless a fast run is under way whose last sample of that event had the same task, CPU and size.
 */
bool encoder_repeat(struct codec *codec, const struct record *record);
/* Emits all that is pending, if anything is. */
void encoder_flush(struct codec *codec);
/* About how many bytes it has coded and not yet emitted. */
size_t encoder_pending(const struct codec *codec);
/* Flushes, and forgets the model: the next block has BLOCK_RESTART and @flags. */
void encoder_restart(struct codec *codec, unsigned int flags);

/* The decoder takes any device's model, of either version, and has room for a record. */
#define DECODER_MEMORY (4 * MIB)
/* The most payload bytes in one run. */
#define RUN_MAX (1 * MIB)

struct decoder *decoder_init(void *memory);
/*
 * Starts on a run: the joined payloads of its blocks, and the version and flags of the first. After
 * a gap or an error the caller must skip to a run with BLOCK_RESTART. Returns 0 or -EBADMSG.
 */
int decoder_start(struct decoder *decoder, unsigned int version, unsigned int flags,
		  const void *run, size_t size);
/* Returns 1 with a record that lasts until the next call, 0 at the run's end, or -EBADMSG. */
int decoder_next(struct decoder *decoder, struct record *record);
