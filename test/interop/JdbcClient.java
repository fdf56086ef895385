import java.io.IOException;
import java.math.BigDecimal;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.sql.Array;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.Map;
import java.util.Objects;
import java.util.UUID;

/** Uses the three types through JDBC. The argument is a port, or "free-port" to print one. */
public class JdbcClient {
    private final Connection connection;
    private final String mode;

    private JdbcClient(Connection connection, String mode) {
        this.connection = connection;
        this.mode = mode;
    }

    private Object one(String query, Object... parameters) throws SQLException {
        try (PreparedStatement statement = connection.prepareStatement(query)) {
            for (int i = 0; i < parameters.length; i++) {
                statement.setObject(i + 1, parameters[i]);
            }
            ResultSet rows = statement.executeQuery();
            rows.next();
            return rows.getObject(1) instanceof Array array ? array.getArray() : rows.getObject(1);
        }
    }

    private void check(String name, Object got, Object wanted) {
        String outcome = Objects.deepEquals(got, wanted) ? "ok" : "not ok";
        System.out.println(outcome + " JDBC, " + mode + ": " + name);
    }

    private void passIds() throws SQLException {
        Object set = one("SELECT ?::bitmap", new long[] {1L << 40, 7, -3, 70000});
        check("an array of ids", one("SELECT ?::bigint[]", set), new Long[] {-3L, 7L, 70000L, 1L << 40});
        for (Object id : new Object[] {(short) -3, 70000, 1L << 40}) {
            String name = "an id of " + id.getClass().getSimpleName();
            check(name, one("SELECT ? @> ? AND NOT (? - ?) @> ?", set, id, set, id, id), true);
        }
        check("adding null", one("SELECT bitmap_add(?, ?)", set, null), set);
        check("text", one("SELECT ?::bitmap::text", "3, 1"), "{1,3}");
    }

    private void passKeys() throws SQLException {
        Object[][] keysAndOthers = {
            {5, 6L}, {1L << 40, 0}, {new BigDecimal("1.50"), 1}, {0.25, 0.5}, {"zoë", "zoe"},
            {new byte[] {0, -1}, new byte[0]}, {new UUID(0, 1), new UUID(0, 2)},
        };
        for (Object[] pair : keysAndOthers) {
            String type = pair[0].getClass().getSimpleName();
            Object filter = one("SELECT bloom_add(bloom_empty(10, 1e-9), ?)", pair[0]);
            Object held = one("SELECT ARRAY[? @> ?, ? @> ?]", filter, pair[0], filter, pair[1]);
            check("bloom keys of " + type, held, new Boolean[] {true, false});

            Object sketch = one("SELECT countmin_add(countmin_empty(), ?, ?)", pair[0], 4);
            String query = "SELECT ARRAY[countmin_estimate(?, ?), countmin_estimate(?, ?)]";
            check("countmin keys of " + type, one(query, sketch, pair[0], sketch, pair[1]), new Long[] {4L, 0L});
        }
    }

    private void passValues() throws SQLException {
        for (String type : new String[] {"bitmap", "bloom", "countmin"}) {
            String query = "SELECT " + type + "_agg(i * 3) FROM generate_series(1, 5000) i";
            Object bytes = one("SELECT (" + query + ")::bytea");
            check("a whole " + type + " as an object", one("SELECT ?::bytea", one(query)), bytes);
            check("a whole " + type + " as bytes", one("SELECT ?::" + type + "::bytea", bytes), bytes);
        }
    }

    public static void main(String[] arguments) throws IOException, SQLException {
        if (arguments[0].equals("free-port")) {
            try (ServerSocket socket = new ServerSocket(0, 1, InetAddress.getByName("127.0.0.1"))) {
                System.out.println(socket.getLocalPort());
            }
            return;
        }
        Map<String, String> options = Map.of("text", "binaryTransfer=false", "binary", "prepareThreshold=-1");
        for (String mode : new String[] {"text", "binary"}) {
            String url = "jdbc:postgresql://127.0.0.1:" + arguments[0] + "/postgres?" + options.get(mode);
            try (Connection connection = DriverManager.getConnection(url, "postgres", System.getenv("PGPASSWORD"))) {
                JdbcClient client = new JdbcClient(connection, mode);
                client.passIds();
                client.passKeys();
                client.passValues();
            }
        }
    }
}
