// SPDX-License-Identifier: MIT
/* The payloads of tracepoints, probes and BPF programs in 'script'. */
#include "host/tracepoints/tracepoint_samples.h"
#include "host/views/hooks.h"

static struct payloads *script_payloads;

static int begin(struct session *session)
{
	script_payloads = payloads_new(session);
	return 0;
}

static bool payload(const struct occurrence *occurrence, GString *line)
{
	return payload_text(script_payloads, occurrence, line);
}

static void end(void)
{
	g_clear_pointer(&script_payloads, payloads_free);
}

static const struct script_printer payload_printer = {
	.begin = begin,
	.payload = payload,
	.end = end,
};

SCRIPT_PRINTER(payload_printer);
