#!/usr/bin/env bash
# The sharding recipe, on two shards and a coordinator.
set -euo pipefail
# shellcheck source=scripts/lib/cluster.sh
source scripts/lib/cluster.sh

run() {
	psql -XAtq -v ON_ERROR_STOP=1 -c 'CREATE EXTENSION IF NOT EXISTS bitbloom' "$@"
}

for shard in 1 2; do
	start_cluster "shard_$shard"
	run -v first=$((shard * 100000 - 100000)) -v last=$((shard * 100000 - 1)) -f examples/sharding/shard.sql
done
start_cluster coordinator client_min_messages=warning
psql -Xqc 'CREATE DATABASE sharding'
run -d sharding -v shard_1="$SCRATCH/shard_1" -v shard_2="$SCRATCH/shard_2" -f examples/sharding/coordinator.sql
run -d sharding -f test/examples/helpers.sql -f test/examples/sharding.sql
