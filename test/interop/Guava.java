import com.google.common.hash.BloomFilter;
import com.google.common.hash.Funnel;
import com.google.common.hash.Funnels;
import java.io.BufferedReader;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStreamReader;
import java.nio.charset.StandardCharsets;
import java.util.HexFormat;
import java.util.List;
import java.util.function.Function;

/**
 * Guava's side of guava.sh. Keys come on standard input, one to a line, and filters are in hex.
 *
 * <pre>
 * Guava FUNNEL build CAPACITY FPP    prints a filter of the keys
 * Guava FUNNEL probe                 takes a filter from the first line; prints t or f for each key
 * </pre>
 */
final class Guava {
    private static final HexFormat HEX = HexFormat.of();

    public static void main(String[] args) throws IOException {
        switch (args[0]) {
            case "long" -> run(args, Funnels.longFunnel(), Long::valueOf);
            case "integer" -> run(args, Funnels.integerFunnel(), Integer::valueOf);
            case "string" -> run(args, Funnels.stringFunnel(StandardCharsets.UTF_8), line -> line);
            case "bytes" -> run(args, Funnels.byteArrayFunnel(), line -> HEX.parseHex(line.substring(2)));
            default -> throw new IllegalArgumentException("unknown funnel " + args[0]);
        }
    }

    private static <T> void run(String[] args, Funnel<T> funnel, Function<String, T> parse)
            throws IOException {
        List<String> lines =
                new BufferedReader(new InputStreamReader(System.in, StandardCharsets.UTF_8)).lines().toList();

        if (args[1].equals("build")) {
            BloomFilter<T> filter =
                    BloomFilter.create(funnel, Long.parseLong(args[2]), Double.parseDouble(args[3]));
            ByteArrayOutputStream bytes = new ByteArrayOutputStream();

            lines.stream().map(parse).forEach(filter::put);
            filter.writeTo(bytes);
            System.out.println(HEX.formatHex(bytes.toByteArray()));
            return;
        }

        BloomFilter<T> filter =
                BloomFilter.readFrom(new ByteArrayInputStream(HEX.parseHex(lines.get(0))), funnel);

        lines.stream().skip(1).map(parse).forEach(key -> System.out.println(filter.mightContain(key) ? "t" : "f"));
    }
}
