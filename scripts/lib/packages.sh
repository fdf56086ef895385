# shellcheck shell=bash
# Installing what a script needs. Source this file.

# only_adds: whether apt's simulation, on standard input, sets up new packages and nothing else.
only_adds() {
	awk '$1 == "Inst" && $3 !~ /^\[/ { new[$2] }
		$1 ~ /^(Inst|Conf|Remv|Purg)$/ && !($2 in new) { print "apt would change " $2; changes = 1 }
		END { exit changes }' >&2
}

# install_packages PACKAGE...: say so and install them on Debian or Ubuntu; elsewhere, name them.
#
# Every package that is there already stays as it is, since upgrading a server or its libraries
# restarts its clusters. Left to itself, apt would upgrade a server along with its new headers. A pin
# steers it away from that, and a simulation catches what a pin cannot: the machine's own pins, which
# outrank it, and an interrupted upgrade, which apt would finish.
install_packages() {
	local -a as_root=() install
	local pins plan status=0
	(($# > 0)) || return 0
	if ((EUID != 0)); then
		as_root=(sudo)
	fi
	if ! command -v apt-get >/dev/null || ! command -v "${as_root[0]:-env}" >/dev/null; then
		echo "Please install these packages (Debian's names), then try again: $*" >&2
		return 1
	fi
	echo "Installing missing packages: $*" >&2
	"${as_root[@]}" apt-get update -qq >&2
	pins=$(mktemp)
	printf '%s\n' 'Package: *' 'Pin: release a=now' 'Pin-Priority: 1001' >"$pins"
	install=("${as_root[@]}" env DEBIAN_FRONTEND=noninteractive NEEDRESTART_SUSPEND=1 apt-get install
		-y -qq --no-install-recommends --no-upgrade --no-remove -o Dir::Etc::Preferences="$pins" "$@")
	plan=$("${install[@]}" --simulate) && only_adds <<<"$plan" && "${install[@]}" >&2 || status=$?
	rm -f "$pins"
	if ((status != 0)); then
		echo "They could not be installed without changing other packages. Please install them: $*" >&2
	fi
	return "$status"
}

# need_packages PACKAGE...: install those of these Debian packages that are missing.
need_packages() {
	local package
	local -a missing=()
	if ! command -v dpkg-query >/dev/null; then
		echo "This needs the equivalents of these Debian packages: $*" >&2
		return 0
	fi
	for package in "$@"; do
		if [[ $(dpkg-query -W -f '${db:Status-Status}' "$package" 2>/dev/null) != installed ]]; then
			missing+=("$package")
		fi
	done
	install_packages "${missing[@]}"
}

# beside_server PACKAGE SERVER: the package, at the installed server's version if apt has that.
beside_server() {
	local wanted
	wanted=$1=$(dpkg-query -W -f '${Version}' "$2" 2>/dev/null) || true
	if [[ -n $(apt-cache show "$wanted" 2>/dev/null) ]]; then
		echo "$wanted"
	else
		echo "$1"
	fi
}

# install_server: its package starts any cluster that an earlier installation has left behind.
install_server() {
	if compgen -G "${PG_CLUSTER_CONF_ROOT:-/etc/postgresql}/*/*/postgresql.conf" >/dev/null; then
		echo 'Installing a server could start the clusters on this machine. Please install one yourself' \
			'(postgresql and postgresql-server-dev-all), or set PG_CONFIG.' >&2
		return 1
	fi
	install_packages postgresql postgresql-server-dev-all
}

# need_build_tools: a compiler, xxHash, and the server and headers that go with $PG_CONFIG.
need_build_tools() {
	local -a missing=()
	local version
	command -v "${CC:-gcc}" >/dev/null || missing+=(gcc libc6-dev)
	"${CC:-gcc}" -E -include xxhash.h -x c /dev/null >/dev/null 2>&1 || missing+=(libxxhash-dev)
	if ! compgen -G "$("$PG_CONFIG" --bindir 2>/dev/null)/initdb" >/dev/null ||
		! [[ -f $("$PG_CONFIG" --includedir-server)/postgres.h ]]; then
		if [[ $PG_CONFIG != pg_config ]]; then
			echo "$PG_CONFIG does not lead to a PostgreSQL server and its headers." >&2
			return 1
		fi
		version=$(compgen -G '/usr/lib/postgresql/*/bin/initdb' | cut -d/ -f5 | sort -n | tail -1) ||
			true
		if [[ -n $version ]]; then
			missing+=("$(beside_server "postgresql-server-dev-$version" "postgresql-$version")")
		else
			install_server || return
		fi
	fi
	install_packages "${missing[@]}"
}
