import java.io.IOException;
import java.util.BitSet;

/** Java's side of an exchange: "read" turns bytes into ids, one to a line; "write" the reverse. */
public class BitSetPeer {
    public static void main(String[] arguments) throws IOException {
        byte[] input = System.in.readAllBytes();

        if (arguments[0].equals("read")) {
            BitSet.valueOf(input).stream().forEach(System.out::println);
        } else {
            BitSet set = new BitSet();
            new String(input).lines().mapToInt(Integer::parseInt).forEach(set::set);
            System.out.write(set.toByteArray());
        }
        System.out.flush();
    }
}
