// Prints how many bytes Java's reader gets from the gzip files named.

import java.io.FileInputStream;
import java.io.OutputStream;
import java.util.zip.GZIPInputStream;

public class Inflate {
  public static void main(String[] names) throws Exception {
    long bytes = 0;
    for (String name : names) {
      try (var in = new GZIPInputStream(new FileInputStream(name), 1 << 16)) {
        bytes += in.transferTo(OutputStream.nullOutputStream());
      }
    }
    System.out.println(bytes);
  }
}
