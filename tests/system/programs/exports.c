// SPDX-License-Identifier: MIT
/*
 * Linked without a C library and never run: functions that are exported, some that are not, and
 * calls through a PLT. With -DIMPORTED it is the library that those lead to.
 */
#define FUNCTION(name)   \
	int name(int x); \
	__attribute__((noinline)) int name(int x)

int far_one(int x), far_two(int x), far_three(int x);

#ifdef IMPORTED
FUNCTION(far_one)
{
	return x + 1;
}
FUNCTION(far_two)
{
	return x + 2;
}
FUNCTION(far_three)
{
	return x + 3;
}

/* Arm's unwind tables refer to these. */
FUNCTION(__aeabi_unwind_cpp_pr0)
{
	return x;
}
FUNCTION(__aeabi_unwind_cpp_pr1)
{
	return x;
}
#else
/* Their frames differ, or the linker would merge their entries in .ARM.exidx. */
#define WITH_FRAME(words)         \
	volatile int room[words]; \
	room[x] = far_one(x);     \
	return room[1]

__attribute__((noinline)) static int inner_one(int x)
{
	WITH_FRAME(8);
}
__attribute__((noinline)) static int inner_two(int x)
{
	WITH_FRAME(16);
}

FUNCTION(call_one)
{
	return far_one(x) + 1;
}
FUNCTION(call_two)
{
	return far_two(x) + 1;
}
FUNCTION(call_three)
{
	return far_three(x) + 1;
}
FUNCTION(call_inner)
{
	return inner_one(x) + inner_two(x);
}
#endif
