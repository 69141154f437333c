package quern;

import java.io.File;
import java.io.IOException;
import java.io.OutputStream;
import java.io.Serializable;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.util.Deque;
import java.util.Iterator;
import java.util.List;
import java.util.concurrent.ConcurrentLinkedDeque;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.apache.spark.SparkEnv;
import org.apache.spark.SparkFiles;
import org.apache.spark.TaskContext;
import org.apache.spark.util.TaskCompletionListener;
import org.apache.spark.util.Utils;

/**
 * A quern-worker process on an executor, which speaks src/worker/batch.h. It serves one task after
 * another, so that its compiled code lasts. It ends by itself when the executor does, because its
 * input closes.
 */
final class Worker {
  static final class Settings implements Serializable {
    private static final long serialVersionUID = 1;
    final long memory;
    final int attempts; // For a failure that may pass.

    Settings(long memory, int attempts) {
      this.memory = memory;
      this.attempts = attempts;
    }
  }

  /** A pipe to the process has closed. */
  private static final class Gone extends Exception {
    private static final long serialVersionUID = 1;
  }

  private static final int OUT_OF_MEMORY = 86;
  private static final Deque<Worker> IDLE = new ConcurrentLinkedDeque<>();
  private static final ScheduledExecutorService WATCHER =
      Executors.newSingleThreadScheduledExecutor(work -> {
        Thread thread = new Thread(work, "quern-watcher");
        thread.setDaemon(true);
        return thread;
      });

  private final File folder;
  private final Process process;
  private TaskContext task; // Null while it is idle.

  private Worker(long memory) throws IOException {
    File local = new File(Utils.getLocalDir(SparkEnv.get().conf())).getAbsoluteFile();
    folder = Files.createTempDirectory(local.toPath(), "quern-").toFile();
    File program = new File(SparkFiles.get(Bundle.NAME), "quern-worker").getAbsoluteFile();
    program.setExecutable(true); // Spark unpacks without modes.
    ProcessBuilder builder =
        new ProcessBuilder(program.getPath(), Long.toString(memory), "batches");
    builder.environment().put("TMPDIR", folder.getPath());
    builder.directory(new File(SparkFiles.getRootDirectory()));
    process = builder.redirectError(ProcessBuilder.Redirect.INHERIT).start();
  }

  /** Gives the batch's report, which is empty if memory ran out, and then its parcels. */
  static Iterator<byte[]> run(
      Settings settings, byte[] query, byte[] batch, Iterator<byte[]> parcels) throws IOException {
    TaskContext task = TaskContext.get();
    Worker worker = IDLE.pollLast();
    if (worker == null || !worker.process.isAlive())
      worker = new Worker(settings.memory);
    worker.serve(task);
    byte[] report;
    try {
      worker.send(task, List.of(query, batch), parcels);
      report = worker.receive();
    } catch (Gone gone) {
      if (worker.exitStatus() == OUT_OF_MEMORY)
        return List.of(Packets.EMPTY).iterator();
      throw worker.death();
    }
    // Any other failure is the report's to tell, so that Spark does not repeat a script's error.
    boolean worthRetry = report[Integer.BYTES] != 0;
    if (worthRetry && task.attemptNumber() + 1 < settings.attempts) {
      throw new IOException("a task failed in a way that may pass");
    }
    Worker serving = worker;
    return Stream.iterate(report, packet -> packet.length > 0, last -> serving.nextParcel())
        .iterator();
  }

  /** How many of a batch's tasks did, by its report. */
  static int succeeded(byte[] report) {
    return report.length == 0 ? 0 : Packets.fieldsOf(report).getInt();
  }

  /** Spark's kill of a task does not reach a child process, so this watches for it. */
  private void serve(TaskContext served) {
    synchronized (this) {
      task = served;
    }
    Future<?> watch = WATCHER.scheduleWithFixedDelay(() -> {
      if (served.isInterrupted())
        killIfServing(served);
    }, 50, 50, TimeUnit.MILLISECONDS);
    served.addTaskCompletionListener((TaskCompletionListener) ended -> {
      watch.cancel(false);
      if (killIfServing(served))
        Utils.deleteRecursively(folder);
    });
  }

  private synchronized boolean killIfServing(TaskContext served) {
    if (task == served)
      process.destroyForcibly().onExit().join();
    return task == served;
  }

  private void send(TaskContext served, List<byte[]> packets, Iterator<byte[]> parcels)
      throws Gone {
    for (byte[] packet : packets) send(packet);
    byte[] executor = SparkEnv.get().executorId().getBytes(StandardCharsets.UTF_8);
    send(Packets.withRoom(Integer.BYTES + Long.BYTES + executor.length)
            .putInt(served.attemptNumber())
            .putLong(executor.length)
            .put(executor)
            .array());
    while (parcels.hasNext()) send(parcels.next());
    send(Packets.EMPTY);
  }

  private void send(byte[] packet) throws Gone {
    try {
      OutputStream out = process.getOutputStream();
      Packets.write(out, packet);
      out.flush();
    } catch (IOException closed) {
      throw new Gone();
    }
  }

  private byte[] receive() throws Gone {
    try {
      return Packets.read(process.getInputStream());
    } catch (IOException closed) {
      throw new Gone();
    }
  }

  /** Only the empty packet shows that there are no more, since a death can fall between two. */
  private byte[] nextParcel() {
    try {
      byte[] parcel = receive();
      if (parcel.length == 0)
        rest();
      return parcel;
    } catch (Gone gone) {
      throw new UncheckedIOException(death());
    }
  }

  private synchronized void rest() {
    task = null;
    IDLE.addLast(this);
  }

  private int exitStatus() {
    return process.onExit().join().exitValue();
  }

  private IOException death() {
    return new IOException("quern-worker ended with status " + exitStatus()
        + "; the executor's standard error may say why");
  }
}
