// SPDX-License-Identifier: MIT
#include <stdio.h>

#include "host/views/report_text.h"

void print_time(int width, u64 nanoseconds, u64 unit)
{
	printf(" %*.3f", width, (double)nanoseconds / (double)unit);
}
