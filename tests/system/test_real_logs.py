"""The summary's patterns for the kernel log, on what real kernels write."""

import pytest

from shipped_device import FILES, RING, brief, summarize


@pytest.mark.guests("x86_64", "x86_64:5.10", "arm64")
def test_each_report_is_one_finding(boot, host):
    """Two kinds of OOM kill and a hung task, each of which takes dozens of lines."""
    guest = boot(FILES, memory=384)
    guest.program("leak")
    guest.run("mote start; ln -s /usr/bin/leak /usr/bin/hog; hog memory </dev/zero >/dev/null; :")
    guest.run("cd /sys/fs/cgroup; echo +memory >cgroup.subtree_control; mkdir small;"
              "echo 8M >small/memory.max; echo $$ >small/cgroup.procs;"
              "exec leak memory </dev/zero >/dev/null", check=False)

    guest.run("mke2fs /dev/vdb && mount -t ext4 /dev/vdb /mnt && fsfreeze --freeze /mnt;"
              "sysctl kernel.hung_task_warnings=1 kernel.hung_task_timeout_secs=2;"
              "touch /mnt/file &")
    guest.wait_until("dmesg | grep -q 'blocked for more'")
    guest.run("fsfreeze --unfreeze /mnt; mote stop")

    assert sorted(brief(summarize(host, guest.get(RING)))) == [
        ("oom", "hog", 1), ("oom", "leak", 1), ("stall", "touch", 1)]
