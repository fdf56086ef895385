#!/usr/bin/env bash
# The JDBC driver passes ids, keys and whole values as parameters, and reads them back.
# shellcheck source=scripts/lib/checks.sh
source scripts/lib/checks.sh
# shellcheck source=scripts/lib/snippets.sh
source scripts/lib/snippets.sh

need_packages default-jdk-headless libpostgresql-jdbc-java
javac -encoding UTF-8 -d "$SCRATCH" test/interop/JdbcClient.java
client=(java -cp "$SCRATCH:/usr/share/java/postgresql.jar" JdbcClient)

# The driver speaks only TCP. Any local user can reach that, so this cluster asks for a password.
PGPORT=$("${client[@]}" free-port)
PGPASSWORD=$(head -c 18 /dev/urandom | base64)
export PGPASSWORD
create_cluster tcp "listen_addresses='127.0.0.1'" "port=$PGPORT"
printf '%s\n' 'local all all trust' 'host all all 127.0.0.1/32 md5' >"$SCRATCH/tcp/data/pg_hba.conf"
control_cluster tcp start
psql -Xq -h "$SCRATCH/tcp" -v ON_ERROR_STOP=1 <<<"CREATE EXTENSION bitbloom; ALTER ROLE postgres PASSWORD '$PGPASSWORD'"
"${client[@]}" "$PGPORT"

cat >"$SCRATCH/Snippet.java" <<END
class Snippet {
	public static void main(String[] arguments) throws Exception {
		var db = java.sql.DriverManager.getConnection(arguments[0], "postgres", System.getenv("PGPASSWORD"));
		$(snippet java)
	}
}
END
PGHOST=$SCRATCH/tcp check_snippet java java -cp /usr/share/java/postgresql.jar "$SCRATCH/Snippet.java" \
	"jdbc:postgresql://127.0.0.1:$PGPORT/postgres"
