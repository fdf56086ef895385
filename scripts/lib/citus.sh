# shellcheck shell=bash
# A throwaway Citus cluster. Source this file after cluster.sh.

has_citus() {
	[[ -f $("$SERVER_BIN/pg_config" --sharedir)/extension/citus.control ]]
}

# start_citus [SETTING=VALUE...]: two workers and then a coordinator, which name each other by socket.
start_citus() {
	local node
	for node in worker_1 worker_2 coordinator; do
		start_cluster "$node" shared_preload_libraries=citus "citus.local_hostname='$SCRATCH/$node'" \
			client_min_messages=warning "$@"
		psql -Xqc 'CREATE EXTENSION citus'
	done
	psql -Xq -v ON_ERROR_STOP=1 -v home="$SCRATCH" >/dev/null <<-'SQL'
		SELECT citus_set_coordinator_host(:'home' || '/coordinator');
		SELECT citus_add_node(:'home' || '/worker_' || n, 5432) FROM generate_series(1, 2) n;
		CREATE EXTENSION bitbloom;
	SQL
}
