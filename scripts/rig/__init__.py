"""Builds mote and runs it on real kernels in QEMU, for the demo, the tests and the benchmark."""
