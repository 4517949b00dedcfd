/* SPDX-License-Identifier: MIT */
/* A recorder in the background, run from a config file. */
#pragma once

#include "cmd/common/config.h"

#define DEFAULT_CONFIG "/etc/mote.conf"

/* The config file, once daemon_read_config() has read it, and its "init" key or NULL. */
extern struct config daemon_config;
extern const char *daemon_next_init;

/*
 * Reads the file, or the one that overrides it, and the keys that are no options. Needs nothing of
 * the kernel's file systems.
 */
int daemon_read_config(const char *path);
/* Applies the rest of it. */
int daemon_apply_config(void);
/* The same, and changes nothing on the device. */
int daemon_check_config(void);

/* Becomes the recorder, for an init that watches its own children. */
int daemon_run(void);

/*
 * Forks a recorder, which first calls @prepare, and waits up to @timeout milliseconds (-1 for no
 * limit) until it records. Returns 0, or its exit status after it has said why not.
 */
int daemon_spawn(int (*prepare)(void), int timeout);
