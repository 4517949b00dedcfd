/* SPDX-License-Identifier: MIT */
/*
 * The kinds of event that other drivers resolve, each behind its Kconfig symbol.
 *
 * Such a function adds any number of events with plan_add_event(), named without terms or
 * modifiers. It sets attr.type, the config words, and the sample_type bits and register masks that
 * the kind needs. It reports its own errors, with spec_error() or spec_unknown() where they fit.
 *
 * Afterwards the common terms (name, period, freq, call-graph, inherit...) and the modifiers are
 * applied to each new event; @spec holds only the other terms. perf_source then adds TID, TIME, an
 * id where one is needed, and what the options ask for, and sets attr.size and the layout.
 *
 * Such an event, having no NOTE_EVENT_PROFILE, is traced: it gets CPU, no IP unless it has a stack,
 * and PERIOD unless it has EVENT_OWN_FIELDS. With attr.sample_period = 1, -F passes it over. See
 * struct event for settled, cpu_wide, targets_only and opened.
 */
#pragma once

#include "core/event/spec.h"

/* CONFIG_TRACEPOINTS: SPEC_TRACEPOINT. It gets no terms. */
int tracepoint_add_events(const struct spec *spec);
/* CONFIG_PROBES: SPEC_KPROBE and SPEC_KRETPROBE. It gets no terms. */
int kernel_probe_add_event(const struct spec *spec);
/* CONFIG_PROBES: SPEC_UPROBE to SPEC_USDT. It refuses the terms that it does not know. */
int user_probe_add_events(const struct spec *spec);
/* CONFIG_BPF_OUTPUT: the name bpf-output. It refuses the terms that it does not know. */
int bpf_output_add_event(const struct spec *spec);
/* CONFIG_BPF: SPEC_OBJECT. Likewise. */
int bpf_add_object(const struct spec *spec);
