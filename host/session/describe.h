/* SPDX-License-Identifier: MIT */
/* For the table of record types: the text for what a list of fixed fields cannot say. */
#pragma once

#include "host/session/record_types.h"

typedef void describe_fn(struct session *session, const struct record *record, GString *text);

describe_fn describe_comm, describe_mmap2, describe_switch, describe_namespaces, describe_read;
describe_fn describe_aux, describe_aux_output, describe_ksymbol, describe_bpf_event;
describe_fn describe_text_poke, describe_note_text, describe_note_event, describe_note_file;
