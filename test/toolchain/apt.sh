#!/usr/bin/env bash
# Installing what is missing never changes a package that is there, since that can restart a cluster.
# The real apt decides what to do, in a made-up system of its own, and only says what that is.
# shellcheck source=scripts/lib/checks.sh
source scripts/lib/checks.sh

if ! apt_get=$(command -v apt-get); then
	echo 'skipped: this machine has no apt'
	exit
fi

root=$SCRATCH/system
mkdir -p "$root"/{bin,archive,etc/apt/{apt.conf.d,preferences.d},var/lib/{dpkg,apt/lists},var/cache/apt}
echo "deb [trusted=yes] file:$root/archive ./" >"$root/etc/apt/sources.list"
export APT_CONFIG=$root/apt.conf DPKG_ADMINDIR=$root/var/lib/dpkg
cat >"$APT_CONFIG" <<END
Dir "$root";
Dir::State::status "$DPKG_ADMINDIR/status";
Dir::Bin::dpkg "/bin/false";
APT::Sandbox::User "$(id -un)";
END
cat >"$root/bin/apt-get" <<END
#!/usr/bin/env bash
[[ " \$* " == *' install '* && " \$* " != *' --simulate '* ]] || exec "$apt_get" "\$@"
set -o pipefail
"$apt_get" --simulate "\$@" | tee "$root/actions"
END
printf '%s\n' '#!/bin/sh' 'exec "$@"' >"$root/bin/sudo"
chmod +x "$root"/bin/*
PATH=$root/bin:$PATH

# package NAME VERSION [FIELD...]
package() {
	printf '%s\n' "Package: $1" "Version: $2" 'Architecture: all' 'Maintainer: none' 'Description: none' "${@:3}" ''
}

offered() {
	package "$@" "Filename: $1_$2.deb" 'Size: 1'
}

{
	offered server 2
	offered headers 1 'Depends: server (= 1)'
	offered headers 2 'Depends: server (= 2)'
	offered needs-newer 1 'Depends: server (>= 2)'
	offered breaks-older 1 'Breaks: server (<< 2)'
	offered rival 1 'Conflicts: server'
	offered library 1
	offered tool 1 'Depends: library' 'Recommends: needs-newer'
	offered postgresql 1
	offered postgresql-server-dev-all 1
} >"$root/archive/Packages"
package server 1 'Status: install ok installed' >"$DPKG_ADMINDIR/status"

# outcome COMMAND...: whether it succeeds, and the packages that it changes.
outcome() {
	: >"$root/actions"
	if "$@" >"$SCRATCH/log" 2>&1; then echo succeeds; else echo fails; fi
	awk '/^(Inst|Conf|Remv|Purg) / { print $2 }' "$root/actions" | sort -u
}

check 'left to itself, apt upgrades the server' 'succeeds headers server' \
	"$(apt-get update -qq && outcome apt-get install -y headers)"
check 'a missing package comes with what it needs' 'succeeds library tool' "$(outcome need_packages tool server)"
check 'an installed package is left alone' succeeds "$(outcome install_packages server)"
check "headers come in the server's version" 'succeeds headers' \
	"$(outcome install_packages "$(beside_server headers server)")"
for name in headers needs-newer breaks-older rival; do
	check "$name is refused" fails "$(outcome install_packages "$name")"
done

printf '%s\n' 'Package: server' 'Pin: version 2' 'Pin-Priority: 1002' >"$root/etc/apt/preferences.d/server"
check "the machine's own pins allow no upgrade" fails "$(outcome install_packages needs-newer)"
rm "$root/etc/apt/preferences.d/server"

package server 1 'Status: install ok unpacked' >"$DPKG_ADMINDIR/status"
check 'an interrupted upgrade is not finished' fails "$(outcome install_packages library)"

# A server's package starts the clusters that it finds, such as those of one that was removed.
package server 1 'Status: install ok installed' >"$DPKG_ADMINDIR/status"
export PG_CLUSTER_CONF_ROOT=$root/etc/postgresql
check 'a server is installed where there are no clusters' 'succeeds postgresql postgresql-server-dev-all' \
	"$(outcome install_server)"
mkdir -p "$PG_CLUSTER_CONF_ROOT/15/main"
touch "$PG_CLUSTER_CONF_ROOT/15/main/postgresql.conf"
check 'but not where there are some' fails "$(outcome install_server)"
