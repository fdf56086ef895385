import com.google.common.hash.BloomFilter;
import com.google.common.hash.Funnels;
import java.io.ByteArrayOutputStream;
import java.io.IOException;

/** Guava's BloomFilter at the work of filters.c, with the same arguments and output. */
final class GuavaBench {
    private static final long ABSENT = 1L << 40;

    private static BloomFilter<Long> build(long keys, double fpp) {
        BloomFilter<Long> filter = BloomFilter.create(Funnels.longFunnel(), keys, fpp);

        for (long key = 0; key < keys; key++) {
            filter.put(key);
        }
        return filter;
    }

    private static long countPresent(BloomFilter<Long> filter, long first, long end) {
        long present = 0;

        for (long key = first; key < end; key++) {
            present += filter.mightContain(key) ? 1 : 0;
        }
        return present;
    }

    public static void main(String[] args) throws IOException {
        long keys = Long.parseLong(args[1]);
        double fpp = Double.parseDouble(args[2]);
        long probes = Long.parseLong(args[3]);
        long builds = Math.max(1, probes / keys / 2);
        BloomFilter<Long> filter = null;

        // The compiler gets to see both loops before they are timed.
        for (int round = 0; round < 30; round++) {
            countPresent(build(10000, fpp), 5000, 25000);
        }

        long start = System.nanoTime();

        for (long round = 0; round < builds; round++) {
            filter = build(keys, fpp);
        }

        long built = System.nanoTime();
        long present = countPresent(filter, ABSENT, ABSENT + probes);
        long probed = System.nanoTime();
        long sample = Math.min(keys, 100000);
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();

        if (countPresent(filter, 0, sample) != sample) {
            throw new AssertionError("Guava lost a key");
        }
        filter.writeTo(bytes);
        System.out.println(bytes.size() + " " + present + " " + (double) (built - start) / builds / keys
                + " " + (double) (probed - built) / probes);
    }
}
