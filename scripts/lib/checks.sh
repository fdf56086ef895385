# shellcheck shell=bash
# For the scripts in test/cluster and test/slow. Source this file from the project's root.
# To run one script alone: scripts/with-cluster bash test/cluster/NAME.sh
set -euo pipefail
# shellcheck source=scripts/lib/cluster.sh
source scripts/lib/cluster.sh

SUBJECT=$(basename "$0" .sh)
readonly SUBJECT END_OF_REPLY='end of reply'
readonly -a PSQL=(psql -XAtq -v VERBOSITY=sqlstate)
declare -A REQUESTS REPLIES

# sql [STATEMENT...]: run these, or else standard input, in one new connection; stop at an error.
sql() {
	if (($# == 0)); then
		"${PSQL[@]}" -v ON_ERROR_STOP=1 2>&1
	else
		printf '%s;\n' "$@" | "${PSQL[@]}" -v ON_ERROR_STOP=1 2>&1
	fi
}

# check NAME EXPECTED ACTUAL: a line break counts as a space.
check() {
	if [[ ${2//$'\n'/ } == "${3//$'\n'/ }" ]]; then
		echo "ok $SUBJECT: $1"
	else
		echo "not ok $SUBJECT: $1: expected \"${2//$'\n'/ }\", got \"${3//$'\n'/ }\""
	fi
}

# use_database NAME [CREATEDB-OPTION...]: create it with the extension, and make it the default.
use_database() {
	createdb "$@"
	PGDATABASE=$1
	sql 'CREATE EXTENSION bitbloom'
}

# wait_until CONDITION: poll this SQL condition, for a minute at most.
wait_until() {
	local deadline=$((SECONDS + 60))
	until [[ $(sql "SELECT $1") == t ]]; do
		if ((SECONDS > deadline)); then
			echo "not ok $SUBJECT: gave up waiting until $1"
			exit 1
		fi
		sleep 0.05
	done
}

# connect NAME: open a connection that lasts until the script ends.
connect() {
	local requests replies
	mkfifo "$SCRATCH/$1.requests" "$SCRATCH/$1.replies"
	PGAPPNAME=$1 "${PSQL[@]}" <"$SCRATCH/$1.requests" >"$SCRATCH/$1.replies" 2>&1 &
	exec {requests}>"$SCRATCH/$1.requests" {replies}<"$SCRATCH/$1.replies"
	REQUESTS[$1]=$requests
	REPLIES[$1]=$replies
}

# send NAME STATEMENTS: do not wait for the reply.
send() {
	printf '%s;\n\\echo %s\n' "$2" "$END_OF_REPLY" >&"${REQUESTS[$1]}"
}

# receive NAME: print the reply to what was sent.
receive() {
	local line
	while read -r -t 120 -u "${REPLIES[$1]}" line && [[ $line != "$END_OF_REPLY" ]]; do
		echo "$line"
	done
}

# ask NAME STATEMENTS
ask() {
	send "$@"
	receive "$1"
}
