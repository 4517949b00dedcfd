// SPDX-License-Identifier: MIT
/* The PMU of both Arm ABIs: Armv7 numbers its common events as PMUv3 does, up to 0x1d. */
#include <string.h>
#include <strings.h>

#include "arch/arch.h"

const struct arch_abi *const arch_widest = &arch_arm64;

const struct arch_events *arch_events(void)
{
	static const struct arch_events events[] = {
		{ 0x00,
		  "sw_incr l1i_cache_refill l1i_tlb_refill l1d_cache_refill "
		  "l1d_cache l1d_tlb_refill ld_retired st_retired "
		  "inst_retired exc_taken exc_return cid_write_retired "
		  "pc_write_retired br_immed_retired br_return_retired unaligned_ldst_retired "
		  "br_mis_pred cpu_cycles br_pred mem_access "
		  "l1i_cache l1d_cache_wb l2d_cache l2d_cache_refill "
		  "l2d_cache_wb bus_access memory_error inst_spec "
		  "ttbr_write_retired bus_cycles" },
		{ 0x21, "br_retired br_mis_pred_retired stall_frontend stall_backend" },
		{ 0, NULL },
	};

	return events;
}

/* armv7_cortex_a7, armv8_pmuv3_0, armv9_cortex_a510; old kernels write ARMv7. */
bool arch_is_core_pmu(const char *name)
{
	return !strncasecmp(name, "armv", strlen("armv"));
}
