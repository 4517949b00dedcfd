/* SPDX-License-Identifier: MIT */
/*
 * Lists that the linker gathers, so that a subcommand, a kind of report or an export format is one
 * new file and no central table. A list holds pointers, in no particular order.
 */
#pragma once

#include "core/lib/command.h"

/* Adds the address of @object to @list. */
#define REGISTER(list, object) \
	static const void *const list##_##object __attribute__((used, section(#list))) = &(object)

/* At file scope, before for_each_registered(). The symbols are weak, as a list may be empty. */
#define DECLARE_REGISTRY(list)                                                                   \
	extern const void *const list##_first[] __asm__("__start_" #list) __attribute__((weak)); \
	extern const void *const list##_end[] __asm__("__stop_" #list) __attribute__((weak))

/* Points @item, which the caller declares, at each object in turn. */
#define for_each_registered(list, item)                   \
	for (const void *const *item##_at = list##_first; \
	     item##_at != list##_end && ((item) = *item##_at); item##_at++)

/* Makes a struct command a subcommand of mote-host. */
#define HOST_COMMAND(command) REGISTER(host_commands, command)
