/* SPDX-License-Identifier: MIT */
/*
 * The config file: "key = value" lines, where a key is a long option. Letter case in keys, blanks,
 * CRLF, a UTF-8 BOM, quotes around a value and comments after # make no difference.
 */
#pragma once

#include "core/lib/option.h"

#define SETTINGS_BYTES_MAX (16 * KIB)
#define SETTINGS_MAX	   128

struct setting {
	const char *key;   /* in lower case, with dashes */
	const char *value; /* NULL if the line has no = */
	unsigned int line;
};

/* The settings point into the text, and options keep pointing there. */
struct config {
	const char *path;
	char text[SETTINGS_BYTES_MAX + 2];
	struct setting settings[SETTINGS_MAX];
	unsigned int nr_settings;
};

/* These report their errors, with file, line and key. */
int config_read(struct config *config, const char *path);
/* Cuts the @size bytes in config->text into settings. */
int config_split(struct config *config, size_t size);
/* Applies the settings that @tables know. If @others is given, the rest must be in those. */
int config_apply(const struct config *config, option_tables tables, option_tables others);
