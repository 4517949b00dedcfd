/* SPDX-License-Identifier: MIT */
/* Readings of the vitals in a recorder's stream. The first after each restart stands alone. */
#pragma once

#include "core/recorder/recorder.h"
#include "core/vitals/vitals_codec.h"

struct vitals_notes {
	struct recorder *recorder;
	u32 nr_restarts;
	struct vitals_codec codec;
};

void vitals_notes_put(struct vitals_notes *notes, const struct vitals *reading);
