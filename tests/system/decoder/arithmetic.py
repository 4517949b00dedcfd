"""Numbers that wrap, and the hashes."""

GOLDEN = 0x9e3779b1


def u32(x):
    return x & 0xffffffff


def u64(x):
    return x & 0xffffffffffffffff


def signed(x):
    return u64(x + 2**63) - 2**63


def unzigzag(d):
    return d >> 1 ^ -(d & 1)


def mix(h, v):
    h = u32(h)
    return u32(((h << 13 | h >> 19) ^ v) * GOLDEN)


def mix64(h, v):
    return mix(mix(h, v >> 32), v)


def pick(h, n):
    return u32(h) * n >> 32


def little(value, size=8):
    """Its low `size` bytes."""
    return (value % 256**size).to_bytes(size, "little")


def words(values):
    return b"".join(map(little, values))
