/* SPDX-License-Identifier: MIT */
/* The options that say where a recording goes. */
#include "cmd/commands.h"
#include "cmd/common/recording.h"

struct sink_settings sink_settings;

const struct option_entry sink_options[] = {
	OPTION(STRING, "o", "output", "SINK", &sink_settings.path,
	       "ring file, device, serial port, or - for stdout"),
	OPTION(SIZE, "", "size", "BYTES", &sink_settings.size, "size of a new ring (16M)"),
	OPTION_IF(SINK_SERIAL, UINT, "", "baud", "N", &sink_settings.baud,
		  "speed of the serial link"),
	OPTION_IF(SINK_SERIAL, FLAG, "", "rtscts", "", &sink_settings.rtscts,
		  "use hardware flow control"),
	OPTION_IF(SINK_SERIAL, FLAG, "", "armor", "", &sink_settings.armor,
		  "send printable lines, for consoles and loggers"),
	OPTION_IF(RING_DEVICE, FLAG, "", "format-device", "", &sink_settings.format_device,
		  "erase a device that holds anything but a ring"),
	OPTION_IF(SINK_PACING, SIZE, "", "max-write-rate", "BYTES", &sink_settings.max_write_rate,
		  "write at most this much a second"),
	OPTION_IF(SINK_RAM, STRING, "", "save", "RING", &sink_settings.save,
		  "first move what a ring in RAM holds to this ring"),
	OPTION_END,
};
