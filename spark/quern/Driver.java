package quern;

import java.io.FileOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.FutureTask;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import org.apache.spark.SparkConf;
import org.apache.spark.SparkFiles;
import org.apache.spark.api.java.JavaRDD;
import org.apache.spark.api.java.JavaSparkContext;
import org.apache.spark.storage.StorageLevel;
import scala.Function1;
import scala.runtime.BoxedUnit;

/**
 * What `quern --cluster` submits. It runs the jobs that come on standard input, and answers with
 * the events of src/query/spark/spark_driver.cc. It knows nothing of queries.
 */
public final class Driver {
  private enum Event { REPORT, END, FAILURE }

  private static final String GROUP = "quern";
  private static final long USUAL_OVERHEAD = 384L << 20;

  private final JavaSparkContext spark;
  private final Worker.Settings settings;
  private final BlockingQueue<byte[]> requests;
  private final OutputStream events;
  private final Map<Integer, JavaRDD<byte[]>> kept = new HashMap<>();

  private Driver(
      JavaSparkContext spark, long memory, BlockingQueue<byte[]> requests, OutputStream events) {
    this.spark = spark;
    this.requests = requests;
    this.events = events;
    int attempts = spark.isLocal() ? 1 : spark.getConf().getInt("spark.task.maxFailures", 4);
    settings = new Worker.Settings(memory, Math.min(attempts, 3));
  }

  /** The arguments are the worker program, a file of certificates, and a worker's memory. */
  public static void main(String[] arguments) throws IOException, InterruptedException {
    BlockingQueue<byte[]> requests = new LinkedBlockingQueue<>();
    start(() -> readRequests(requests));
    long memory = Long.parseLong(arguments[2]);
    try (OutputStream events = new FileOutputStream("/dev/fd/3");
        JavaSparkContext spark = new JavaSparkContext(configuration(memory))) {
      spark.sc().addArchive(Bundle.make(
          Path.of(arguments[0]), Path.of(arguments[1]), Path.of(SparkFiles.getRootDirectory())));
      Driver driver = new Driver(spark, memory, requests, events);
      for (int number = 1;;) {
        byte[] request = requests.take();
        if (request.length > 0)
          driver.run(number++, new Job(request));
      }
    }
  }

  private static SparkConf configuration(long memory) {
    SparkConf conf = new SparkConf();
    if (conf.get("spark.app.name", "").equals(Driver.class.getName()))
      conf.setAppName("quern");
    // YARN and Kubernetes kill a container whose processes take more than it asked for.
    long overhead = USUAL_OVERHEAD + memory * conf.getInt("spark.executor.cores", 1);
    conf.setIfMissing("spark.executor.memoryOverhead", (overhead >> 20) + "m");
    // Java's serialiser holds on to this many parcels.
    return conf.setIfMissing("spark.serializer.objectStreamReset", "4");
  }

  /** The end of the input, for whatever reason, ends the application by Spark's shutdown hook. */
  private static void readRequests(BlockingQueue<byte[]> requests) {
    try {
      while (true) requests.add(Packets.read(System.in));
    } catch (IOException closed) {
      System.exit(0);
    }
  }

  private static void start(Runnable work) {
    Thread thread = new Thread(work);
    thread.setDaemon(true);
    thread.start();
  }

  private void run(int number, Job job) throws IOException, InterruptedException {
    System.out.println("Quern: " + job.name);
    for (int other : List.copyOf(kept.keySet())) {
      if (other != job.input)
        kept.remove(other).unpersist(false);
    }
    JavaRDD<byte[]> rdd = Stages.of(spark, job, kept.get(job.input), settings).setName(job.name);
    if (job.keep)
      kept.put(number, rdd.persist(StorageLevel.DISK_ONLY()));
    int step = job.atOnce > 0 ? job.atOnce : job.batches.size();
    try {
      boolean wanted = true;
      for (int first = 0; wanted && first < job.batches.size(); first += step) {
        wanted = report(job.name, Stages.slice(rdd, first, first + step), first);
      }
    } catch (ExecutionException failed) {
      String cause = String.valueOf(failed.getCause().getMessage()).lines().findFirst().orElse("");
      send(Event.FAILURE, 0, cause.getBytes(StandardCharsets.UTF_8));
      return;
    }
    send(Event.END, spark.defaultParallelism(), Packets.EMPTY);
  }

  /** Runs the batches and sends each report as it comes. Returns false if it was cancelled. */
  private boolean report(String name, JavaRDD<byte[]> batches, int first)
      throws IOException, InterruptedException, ExecutionException {
    // Spark's scheduler calls the handler, and must not wait for the coordinator.
    BlockingQueue<Map.Entry<Integer, byte[]>> reports = new LinkedBlockingQueue<>();
    FutureTask<Void> running = new FutureTask<>(() -> {
      spark.setJobGroup(GROUP, name);
      spark.sc().runJob(batches.rdd(), new FirstPacket(), (index, report) -> {
        reports.add(Map.entry((Integer) index, report));
        return BoxedUnit.UNIT;
      }, batches.classTag());
    }, null);
    start(running);
    for (int left = batches.getNumPartitions(); left > 0;) {
      if (!requests.isEmpty())
        return cancel(running);
      Map.Entry<Integer, byte[]> next = reports.poll(10, TimeUnit.MILLISECONDS);
      if (next != null) {
        send(Event.REPORT, first + next.getKey(), next.getValue());
        left--;
      } else if (running.isDone()) {
        running.get();
      }
    }
    return true;
  }

  private boolean cancel(FutureTask<Void> running) throws InterruptedException {
    while (!running.isDone()) {
      spark.cancelJobGroup(GROUP);
      Thread.sleep(10);
    }
    return false;
  }

  private void send(Event event, int number, byte[] bytes) throws IOException {
    long limit = spark.getConf().getSizeAsBytes("spark.driver.maxResultSize", "1g");
    Packets.write(events,
        Packets.withRoom(1 + Integer.BYTES + 2 * Long.BYTES + bytes.length)
            .put((byte) event.ordinal())
            .putInt(number)
            .putLong(limit > 0 ? limit : Long.MAX_VALUE)
            .putLong(bytes.length)
            .put(bytes)
            .array());
  }

  private static final class FirstPacket
      implements Function1<scala.collection.Iterator<byte[]>, byte[]>, java.io.Serializable {
    private static final long serialVersionUID = 1;

    @Override
    public byte[] apply(scala.collection.Iterator<byte[]> packets) {
      byte[] report = packets.next();
      packets.hasNext(); // A worker that has no parcels is then seen to be done.
      return report;
    }
  }
}
