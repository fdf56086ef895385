import com.google.common.hash.BloomFilter;
import com.google.common.hash.Funnels;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;

/**
 * The application's side of guard.sql. It loads the filter, and of the keys on standard input prints
 * those that are worth looking up.
 *
 * <pre>
 * psql -Atc "SELECT encode(bytes, 'base64') FROM guard_for_guava" | base64 -d > guard.bin
 * java -cp /usr/share/java/guava.jar Guard.java guard.bin < keys.txt
 * </pre>
 */
public class Guard {
    /** A reload replaces the whole filter at once, so no look-up sees half of one. */
    private volatile BloomFilter<CharSequence> filter;

    /** With JDBC, the stream is the result set's getBinaryStream("bytes"). */
    void load(InputStream bytes) throws IOException {
        filter = BloomFilter.readFrom(bytes, Funnels.stringFunnel(StandardCharsets.UTF_8));
    }

    boolean mayExist(String key) {
        return filter.mightContain(key);
    }

    public static void main(String[] arguments) throws IOException {
        Guard guard = new Guard();
        try (InputStream bytes = Files.newInputStream(Path.of(arguments[0]))) {
            guard.load(bytes);
        }
        new BufferedReader(new InputStreamReader(System.in, StandardCharsets.UTF_8))
                .lines()
                .filter(guard::mayExist)
                .forEach(System.out::println);
    }
}
