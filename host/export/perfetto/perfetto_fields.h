/* SPDX-License-Identifier: MIT */
/* The numbers that Perfetto's perfetto_trace.proto gives to what is written here, by message. */
#pragma once

/* clang-format off */
enum { TRACE_PACKET = 1 };
enum {
	PACKET_FTRACE = 1, PACKET_CLOCKS = 6, PACKET_TIME = 8, PACKET_SEQUENCE = 10,
	PACKET_EVENT = 11, PACKET_INTERNED = 12, PACKET_FLAGS = 13, PACKET_DEFAULTS = 59,
	PACKET_TRACK = 60, PACKET_SAMPLE = 66,
};
enum { STATE_CLEARED = 1, NEEDS_STATE = 2 };
enum { CLOCKS_CLOCK = 1 };
enum { CLOCK_ID = 1, CLOCK_TIME = 2 };
enum { CLOCK_OF_DATES = 1, CLOCK_OF_TRACE = 6 };

enum {
	DESCRIPTOR_UUID = 1, DESCRIPTOR_NAME = 2, DESCRIPTOR_PROCESS = 3, DESCRIPTOR_THREAD = 4,
	DESCRIPTOR_PARENT = 5, DESCRIPTOR_COUNTER = 8,
};
enum { OWNER_PID = 1, OWNER_TID = 2, OWNER_THREAD_NAME = 5, OWNER_PROCESS_NAME = 6 };
enum { COUNTER_UNIT = 3, COUNTER_UNIT_NAME = 6 };
enum { COUNTS_BYTES = 3 };
enum { EVENT_ANNOTATION = 4, EVENT_TYPE = 9, EVENT_TRACK = 11, EVENT_NAME = 23, EVENT_VALUE = 44 };
enum track_event_type { TYPE_BEGIN = 1, TYPE_END = 2, TYPE_INSTANT = 3, TYPE_COUNTER = 4 };
enum { DEBUG_TEXT = 6, DEBUG_NAME = 10 };

enum { BUNDLE_CPU = 1, BUNDLE_EVENT = 2 };
enum {
	KERNEL_TIME = 1, KERNEL_TID = 2, KERNEL_SWITCH = 4, KERNEL_FLAGS = 5, KERNEL_WAKING = 20,
	KERNEL_FREE = 240,
};
/* A switch has two tasks, and the other two events have one, where its first is. */
enum { SCHED_COMM = 1, SCHED_TID = 2, SCHED_PRIO = 3, SWITCH_STATE = 4, SWITCH_NEXT = 4 };
enum { WAKING_SUCCESS = 4, WAKING_CPU = 5 };

enum { DEFAULTS_SAMPLE = 12 };
enum { SAMPLE_DEFAULTS_TIMEBASE = 1 };
enum { TIMEBASE_NAME = 10 };
enum {
	SAMPLE_CPU = 1, SAMPLE_PID = 2, SAMPLE_TID = 3, SAMPLE_STACK = 4, SAMPLE_MODE = 5,
	SAMPLE_COUNT = 6,
};
enum { MODE_KERNEL = 1, MODE_USER = 2 };
enum {
	INTERNED_FUNCTION = 5, INTERNED_FRAME = 6, INTERNED_STACK = 7, INTERNED_PATH = 17,
	INTERNED_MAPPING = 19,
};
enum { ENTRY_ID = 1 };
enum { STRING_TEXT = 2 };
enum { MAPPING_PATH = 7 };
enum { FRAME_FUNCTION = 2, FRAME_MAPPING = 3, FRAME_OFFSET = 4 };
enum { STACK_FRAME = 2 };
/* clang-format on */
