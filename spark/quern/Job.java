package quern;

import java.io.Serializable;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/** A SparkJob of src/query/spark/spark_driver.h, which says what the fields mean. */
final class Job {
  /** The addresses that one batch reads. */
  static final class Reader implements Serializable {
    private static final long serialVersionUID = 1;
    private final byte[] from;
    private final byte[] to;

    Reader(ByteBuffer fields) {
      from = Packets.getString(fields);
      to = Packets.getOptionalString(fields);
    }

    boolean reads(byte[] low, byte[] high) {
      return (to == null || Arrays.compareUnsigned(low, to) < 0)
          && (high == null || Arrays.compareUnsigned(high, from) >= 0);
    }
  }

  final String name;
  final byte[] query;
  final int input;
  final int[] needed;
  final boolean keep;
  final int atOnce;
  final List<byte[]> batches = new ArrayList<>();
  final Reader[] readers;

  Job(byte[] packet) {
    ByteBuffer fields = Packets.fieldsOf(packet);
    name = new String(Packets.getString(fields), StandardCharsets.UTF_8);
    query = Packets.getString(fields);
    input = fields.getInt();
    needed = new int[Packets.getCount(fields)];
    Arrays.setAll(needed, i -> fields.getInt());
    keep = fields.get() != 0;
    atOnce = fields.getInt();
    readers = new Reader[Packets.getCount(fields)];
    for (int i = 0; i < readers.length; i++) {
      batches.add(Packets.getString(fields));
      readers[i] = new Reader(fields);
    }
  }
}
