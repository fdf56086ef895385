# shellcheck shell=bash
# Counting the results of tests. Source this file after cluster.sh.

readonly REPORT=$SCRATCH/report

# suite NAME COMMAND...: the command prints "ok ..." or "not ok ..." for each of its tests.
suite() {
	local name=$1 status=0
	shift
	"$@" 2>&1 | tee "$SCRATCH/output" || status=$?
	cat "$SCRATCH/output" >>"$REPORT"
	if ((status != 0)) && ! grep -q '^not ok' "$SCRATCH/output"; then
		echo "not ok $name: exit status $status" | tee -a "$REPORT"
	fi
}

# Before version 16, pg_regress words its results differently.
regress() {
	make -s PG_CONFIG="$PG_CONFIG" installcheck |
		sed -E 's/^test (\S+) +\.\.\. ok.*/ok \1/; s/^test (\S+) +\.\.\. FAILED.*/not ok \1/' |
		grep -E '^(not )?ok ' || {
		head -n 200 regression.diffs
		return 1
	}
}

# run_scripts FOLDER: each of its scripts is a suite.
run_scripts() {
	local script
	for script in "$1"/*.sh; do
		suite "$script" bash "$script"
	done
}

# conclude: print the totals, and fail unless something ran and all of it passed.
conclude() {
	local passed failed
	passed=$(grep -c '^ok ' "$REPORT" || true)
	failed=$(grep -c '^not ok ' "$REPORT" || true)
	echo "$passed passed, $failed failed"
	((passed > 0 && failed == 0))
}
