package quern;

import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;

/** The packets of src/worker/frame.h, and the encoding of src/base/bytes.h. */
final class Packets {
  static final byte[] EMPTY = new byte[0];

  private Packets() {}

  /** Throws EOFException if the other end has closed, even in the middle of a packet. */
  static byte[] read(InputStream in) throws IOException {
    return exactly(in, Math.toIntExact(fieldsOf(exactly(in, Long.BYTES)).getLong()));
  }

  static void write(OutputStream out, byte[] packet) throws IOException {
    out.write(withRoom(Long.BYTES).putLong(packet.length).array());
    out.write(packet);
  }

  static ByteBuffer fieldsOf(byte[] packet) {
    return ByteBuffer.wrap(packet).order(ByteOrder.LITTLE_ENDIAN);
  }

  static ByteBuffer withRoom(int size) {
    return fieldsOf(new byte[size]);
  }

  static int getCount(ByteBuffer fields) {
    return Math.toIntExact(fields.getLong());
  }

  static byte[] getString(ByteBuffer fields) {
    byte[] bytes = new byte[getCount(fields)];
    fields.get(bytes);
    return bytes;
  }

  /** Null if it is unset. */
  static byte[] getOptionalString(ByteBuffer fields) {
    return fields.get() != 0 ? getString(fields) : null;
  }

  private static byte[] exactly(InputStream in, int size) throws IOException {
    byte[] bytes = new byte[size];
    if (in.readNBytes(bytes, 0, size) < size)
      throw new EOFException();
    return bytes;
  }
}
