#!/usr/bin/env bash
# psycopg 3 passes ids, keys and whole values as parameters, and reads them back.
set -euo pipefail
# shellcheck source=scripts/lib/packages.sh
source scripts/lib/packages.sh

need_packages python3-psycopg
/usr/bin/python3 test/interop/psycopg_client.py
