// SPDX-License-Identifier: MIT
#include <string.h>

#include "arch/arch.h"

/* The top bit of a raw event selects the counters that the SBI firmware keeps. */
#define FIRMWARE_EVENT (1ull << 63)

const struct arch_abi *const arch_widest = &arch_riscv64;

const struct arch_events *arch_events(void)
{
	static const struct arch_events events[] = {
		{ FIRMWARE_EVENT,
		  "fw_misaligned_load fw_misaligned_store fw_access_load fw_access_store "
		  "fw_illegal_insn fw_set_timer fw_ipi_sent fw_ipi_received "
		  "fw_fence_i_sent fw_fence_i_received fw_sfence_vma_sent fw_sfence_vma_received "
		  "fw_sfence_vma_asid_sent fw_sfence_vma_asid_received "
		  "fw_hfence_gvma_sent fw_hfence_gvma_received "
		  "fw_hfence_gvma_vmid_sent fw_hfence_gvma_vmid_received "
		  "fw_hfence_vvma_sent fw_hfence_vvma_received "
		  "fw_hfence_vvma_asid_sent fw_hfence_vvma_asid_received" },
		{ 0, NULL },
	};

	return events;
}

bool arch_is_core_pmu(const char *name)
{
	return !strcmp(name, "cpu");
}
