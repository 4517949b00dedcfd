// SPDX-License-Identifier: MIT
#include "core/lib/byte_order.h"

void swap_numbers(void *at, size_t size, size_t unit)
{
	for (u8 *number = at; unit > 1 && size >= unit; number += unit, size -= unit) {
		for (u8 *low = number, *high = number + unit - 1; low < high; low++, high--) {
			u8 byte = *low;

			*low = *high;
			*high = byte;
		}
	}
}
