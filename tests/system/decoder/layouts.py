"""The fields of a record, by their bits in sample_type, and the order of their bytes."""

import struct

from .arithmetic import little

(IP, TID, TIME, ADDR, READ, CALLCHAIN, ID, CPU, PERIOD, STREAM_ID, RAW, BRANCH_STACK, REGS_USER,
 STACK_USER, WEIGHT, DATA_SRC, IDENTIFIER, TRANSACTION, REGS_INTR, PHYS_ADDR, AUX, CGROUP,
 DATA_PAGE_SIZE, CODE_PAGE_SIZE, WEIGHT_STRUCT) = range(25)
BODY, SAMPLE = "body", 9

OF_SAMPLE = (IDENTIFIER, IP, TID, TIME, ADDR, ID, STREAM_ID, CPU, PERIOD, READ, CALLCHAIN, RAW,
             BRANCH_STACK, REGS_USER, STACK_USER, WEIGHT, DATA_SRC, TRANSACTION, REGS_INTR,
             PHYS_ADDR, CGROUP, DATA_PAGE_SIZE, CODE_PAGE_SIZE, AUX, BODY)
OF_OTHER = BODY, TID, TIME, ID, STREAM_ID, CPU, IDENTIFIER


def fields_of(kind, sample_type):
    """The body is always one of them."""
    sample_type |= (sample_type >> WEIGHT_STRUCT & 1) << WEIGHT
    return [field for field in (OF_SAMPLE if kind == SAMPLE else OF_OTHER)
            if field == BODY or sample_type >> field & 1]


def lay_out(kind, misc, fields, values):
    """A value is bytes, or a number of 64 bits."""
    data = b"".join(little(value) if isinstance(value, int) else value
                    for value in (values[field] for field in fields))
    return struct.pack("<IHH", kind, misc, 8 + len(data)) + data
