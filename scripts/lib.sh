# shellcheck shell=bash
# Shared by the shell scripts: messages and the place of the source tree.

set -euo pipefail

srctree=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
export srctree

# Progress goes to stderr, because the set-up scripts print their result on stdout.
say() {
	printf '  %-7s %s\n' "$1" "$2" >&2
}

die() {
	printf '%s\n' "$@" >&2
	exit 1
}
