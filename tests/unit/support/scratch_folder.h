/* SPDX-License-Identifier: MIT */
/* A test that runs in a folder of its own, with messages caught. It may leave any files there. */
#pragma once

int scratch_enter(void **state);
int scratch_remove(void **state);

#define SCRATCH_TEST(name) cmocka_unit_test_setup_teardown(name, scratch_enter, scratch_remove)
