#!/usr/bin/env bash
# psycopg 3 passes ids, keys and whole values as parameters, and reads them back.
# shellcheck source=scripts/lib/checks.sh
source scripts/lib/checks.sh
# shellcheck source=scripts/lib/snippets.sh
source scripts/lib/snippets.sh

need_packages python3-psycopg
/usr/bin/python3 test/interop/psycopg_client.py
check_snippet python /usr/bin/python3 -c "$(snippet python)"
