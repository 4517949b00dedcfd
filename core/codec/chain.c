// SPDX-License-Identifier: MIT
/*
 * Call chains, from the root inwards, since a caller has few callees.
 *
 * A chain is a row of sections: a marker, the address that was interrupted (the leaf), and its
 * callers. A leaf is far harder to predict than a return address, so the marker is coded before
 * it, as if the last caller had called the marker.
 */
#include "core/codec/model.h"

#define CHAIN_MAX (RECORD_MAX / sizeof(u64))

static bool is_marker(u64 entry)
{
	return entry >= PERF_CONTEXT_MAX;
}

static bool has_sections(const struct words *chain)
{
	if (!chain->nr || !is_marker(chain->at[0]))
		return false;
	for (u32 i = 0; i < chain->nr; i++)
		if (is_marker(chain->at[i]) && (++i == chain->nr || is_marker(chain->at[i])))
			return false;
	return true;
}

u64 code_leaf(struct codec *c, u32 place, u64 caller, u64 ip)
{
	struct hint hint = { CASE(CTX_LEAF, place) };

	hint.keys[0] = caller ? mix64(0, caller) : mix(c->thread->leaf, c->event);
	ip = code_address(c, &hint, caller, ip);
	c->thread->leaf = ip >> 8;
	return ip;
}

static u64 code_sections(struct codec *c, struct words *chain, u16 misc)
{
	u64 *end = decoding(&c->rc) ? c->chain_end : (u64 *)chain->at + chain->nr;
	u32 mode = misc & PERF_RECORD_MISC_CPUMODE_MASK;
	struct hint hint = { CASE(CTX_FRAME, 1), { mix(c->task, mode), mode + 1 } };
	u64 *at = end, caller = 0;
	u32 before = c->task;

	while (bounded(c, end - at + 2, CHAIN_MAX)) {
		u64 entry = code_address(c, &hint, caller, is_marker(at[-2]) ? at[-2] : at[-1]);
		u32 hash = mix64(0, entry);

		if (is_marker(entry)) {
			bool innermost = code_flag(c, CASE(CTX_CHAIN, hash + mode),
						   at - 2 == chain->at);

			STORE(c, at[-1], code_leaf(c, innermost ? mode : 0, caller, at[-1]));
			STORE(c, at[-2], entry);
			at -= 2;
			if (innermost)
				break;
			hash = mix64(0, at[1]);
			caller = 0;
		} else {
			at--;
			STORE(c, *at, entry);
			caller = entry;
		}
		hint = (struct hint){ CASE(CTX_FRAME, !caller), { mix(before, hash), hash } };
		before = hash;
	}
	STORE(c, chain->at, at);
	STORE(c, chain->nr, end - at);
	c->work += (end - at) * sizeof(u64);
	return at[1];
}

u64 code_chain(struct codec *c, struct words *chain, u16 misc)
{
	struct bytes bytes = { (const u8 *)chain->at, chain->nr * sizeof(u64) };
	u8 *at;

	if (code_flag(c, CTX_CHAIN, has_sections(chain)))
		return code_sections(c, chain, misc);

	at = code_size(c, CTX_CHAIN, &bytes);
	code_name(c, 0, at, bytes.size);
	STORE(c, chain->at, (u64 *)at);
	STORE(c, chain->nr, bytes.size / sizeof(u64));
	return 0;
}
