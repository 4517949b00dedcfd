/* SPDX-License-Identifier: MIT */
/* Keeps the process out of swap, and its code from being dropped and read again. */
#pragma once

/*
 * Locks the program whole, and its tables as they fill, so that unused ones cost nothing. Returns 0
 * or -1 with errno set, silently. munlockall() undoes it.
 */
int mlock_program(void);
