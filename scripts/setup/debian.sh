# shellcheck shell=bash
# The download cache, and packages of any Debian suite and architecture, fetched without root.
# They come from the mirror that this machine's apt uses, and are checked with Debian's keys.

# shellcheck source=scripts/lib.sh
. "$(dirname "${BASH_SOURCE[0]}")/../lib.sh"
shopt -s inherit_errexit

cache=${MOTE_CACHE:-${XDG_CACHE_HOME:-$HOME/.cache}/mote}
PATH=$PATH:/usr/sbin:/sbin

need() {
	"$srctree/scripts/setup/packages" "$@"
}

# usage: cached ENTRY COMMAND...
# Runs the command once, in the empty folder $cache/ENTRY. Others who want the entry wait for it,
# and an entry left half made is made again. $scratch is for what need not be kept.
cached() {
	local entry=$cache/$1 scratch=$cache/$1/scratch

	[ ! -e "$entry/.done" ] || return 0
	need fetch
	mkdir -p "$(dirname "$entry")"
	(
		flock 9
		[ ! -e "$entry/.done" ] || exit 0
		rm -rf "$entry"
		mkdir -p "$scratch"
		cd "$entry"
		"${@:2}" >&2
		rm -rf "$scratch"
		touch "$entry/.done"
	) 9>"$entry.lock"
}

mirror() {
	# shellcheck disable=SC2016 # apt expands it
	local format='$(REPO_URI)' found

	found=${MOTE_MIRROR:-$(apt-get indextargets --no-release-info --format "$format" \
		'Release: bookworm' | sed -n 1p)}
	[ -n "$found" ] || die "apt has no Debian 12 mirror: set MOTE_MIRROR to the address of one"
	echo "$found"
}

# usage: use_suite SUITE ARCH [deb-src]
# Points private_apt at a suite, with package lists no older than a day.
use_suite() {
	local type=${3:-deb} keyring=/usr/share/keyrings/debian-archive-keyring.gpg
	local state=$cache/apt/$1-$2-$type address

	apt_options=(-qq -o "Dir::State=$state" -o "Dir::State::status=$state/status"
		-o "Dir::Cache=$state" -o "Dir::Etc::sourcelist=$state/sources.list"
		-o "Dir::Etc::sourceparts=$state/none" -o "APT::Architecture=$2"
		-o "APT::Architectures=$2" -o Acquire::Languages=none -o Acquire::Retries=3
		-o APT::Sandbox::User=root -o APT::Install-Recommends=false)
	address=$(mirror)

	mkdir -p "$state"/{lists/partial,archives/partial,none}
	(
		flock 9
		[ -z "$(find "$state" -maxdepth 1 -name status -mtime -1)" ] || exit 0
		echo "$type [signed-by=$keyring] $address $1 main" >"$state/sources.list"
		private_apt --error-on=any update
		touch "$state/status"
	) 9>"$state/lock"
}

private_apt() {
	apt-get "${apt_options[@]}" "$@"
}

# Prints the packages given and all that they depend on.
closure() {
	private_apt -s install "$@" | awk '$1 == "Inst" { print $2 }'
}

# usage: download PACKAGE...        into $scratch
download() {
	(cd "$scratch" && private_apt download "$@")
}

# usage: unpack FOLDER PACKAGE...
unpack() {
	local folder=$1 deb

	shift
	download "$@"
	for deb in "$scratch"/*.deb; do
		dpkg-deb -x "$deb" "$folder"
		rm "$deb"
	done
}

# usage: unpack_source PACKAGE        the source of trixie's package, into $scratch/PACKAGE
unpack_source() {
	use_suite trixie amd64 deb-src
	(cd "$scratch" && private_apt source --download-only --only-source "$1")
	# apt has checked the files against the signed index.
	dpkg-source -q --no-check -x "$scratch/$1"_*.dsc "$scratch/$1" 2>/dev/null
}
