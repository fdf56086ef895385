# shellcheck shell=bash
# Throwaway clusters with the extension installed. Source this file from the project's root.
#
# Nothing is written to the system's PostgreSQL. The server finds its files relative to its own
# program, so it runs from a scratch copy: real programs, links to the rest, and our files.
# Clusters listen only on sockets in private folders, and all is removed when the script exits.

export PG_CONFIG=${PG_CONFIG:-pg_config}
# shellcheck source=scripts/lib/packages.sh
source scripts/lib/packages.sh

# A caller's connection settings and make options must not reach the clusters or the build.
unset PGHOSTADDR PGSERVICE PGOPTIONS PGDATA PGCLIENTENCODING PGTARGETSESSIONATTRS MAKELEVEL
export PGUSER=postgres PGDATABASE=postgres PGPORT=5432 PGHOST=${STARTED_CLUSTER:-/nonexistent}

# A script that another one starts has a scratch folder of its own, and inherits SERVER_BIN
# and the cluster that was started last.
SCRATCH=$(mktemp -d /tmp/bitbloom.XXXXXX)
if ((EUID == 0)); then
	chown nobody "$SCRATCH"
fi
trap remove_scratch EXIT
trap 'exit 130' INT TERM HUP

# as_server COMMAND...: the server refuses to run as root.
as_server() {
	if ((EUID == 0)); then
		(cd "$SCRATCH" && setpriv --reuid=nobody --regid="$(id -g nobody)" --clear-groups "$@")
	else
		"$@"
	fi
}

remove_scratch() {
	local pid_file
	for pid_file in "$SCRATCH"/*/data/postmaster.pid; do
		if [[ -f $pid_file ]]; then
			as_server "$SERVER_BIN/pg_ctl" -s -D "${pid_file%/*}" -m immediate stop || true
		fi
	done
	rm -rf "$SCRATCH"
}

# relocate STAGE PROGRAM: conda's programs cannot find their files from their own place. Their
# folders are written into them, with room to spare, at installation; this does so for the copy.
relocate() {
	local option
	for option in --sharedir --pkglibdir; do
		STAGE=$1 FOLDER=$("$PG_CONFIG" "$option") perl -0777 -pi -e '
			$room = "\0" x length $ENV{STAGE};
			s/\0\Q$ENV{FOLDER}\E$room\0/\0$ENV{STAGE}$ENV{FOLDER}\0/g' "$2"
	done
}

# stage_server: build the extension and test/modules, and install them in a copy of $PG_CONFIG's server.
# Sets SERVER_BIN and puts it on the PATH.
stage_server() {
	local stage=$SCRATCH/stage folder
	need_build_tools
	for folder in "$("$PG_CONFIG" --sharedir)" "$("$PG_CONFIG" --pkglibdir)"; do
		mkdir -p "$stage$folder"
		cp -rsn "$folder/." "$stage$folder"
	done
	find "$stage" -type l -name 'bitbloom*' -delete
	folder=$("$PG_CONFIG" --bindir)
	mkdir -p "$stage$folder"
	cp -L --remove-destination "$folder"/{postgres,initdb,psql,pgbench,vacuumdb,pg_*} "$stage$folder"
	if [[ $("$stage$folder/pg_config" --sharedir) != "$stage"/* ]]; then
		relocate "$stage" "$stage$folder/postgres"
	fi
	make -s -j"$(nproc)" PG_CONFIG="$PG_CONFIG" install stage-test-modules DESTDIR="$stage"
	export SERVER_BIN=$stage$folder
	PATH=$SERVER_BIN:$PATH
	if ((EUID == 0)); then
		chown -hR nobody "$SCRATCH"
	fi
}

# create_cluster NAME [SETTING=VALUE...]: its socket, log and data are in $SCRATCH/NAME.
create_cluster() {
	local home=$SCRATCH/$1
	shift
	as_server mkdir "$home"
	as_server "$SERVER_BIN/initdb" -D "$home/data" -U postgres -A trust -E UTF8 --no-locale \
		--data-checksums --no-sync >/dev/null
	printf '%s\n' "listen_addresses=''" fsync=off "$@" >>"$home/data/postgresql.conf"
}

# control_cluster NAME ARGUMENT...: pg_ctl for that cluster, such as "start" or "-m immediate stop".
control_cluster() {
	local home=$SCRATCH/$1
	shift
	as_server "$SERVER_BIN/pg_ctl" -s -w -D "$home/data" -l "$home/log" -o "-k $home" "$@" || {
		tail -n 20 "$home/log" >&2
		return 1
	}
}

# start_cluster NAME [SETTING=VALUE...]: create and start it, and point PGHOST at it.
start_cluster() {
	create_cluster "$@"
	control_cluster "$1" start
	PGHOST=$SCRATCH/$1
	export STARTED_CLUSTER=$PGHOST
}
