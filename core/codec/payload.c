// SPDX-License-Identifier: MIT
#include "core/codec/model.h"

void code_payload(struct codec *c, struct record *record)
{
	struct bytes *raw = &record->sample.raw;
	u8 *at = code_size(c, c->event, raw);

	code_name(c, c->event, at, raw->size);
	code_time(c, record, c->thread->kinds);
}
