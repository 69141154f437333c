package quern;

import java.io.Serializable;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Iterator;
import java.util.List;
import java.util.stream.StreamSupport;
import org.apache.spark.HashPartitioner;
import org.apache.spark.TaskContext;
import org.apache.spark.api.java.JavaRDD;
import org.apache.spark.api.java.JavaSparkContext;
import org.apache.spark.rdd.PartitionPruningRDD;
import scala.Function1;
import scala.Tuple2;

/**
 * Jobs as RDDs. A partition is a batch's report, and then its parcels. The coordinator divides a
 * stage only once it has the reports of the one before, so a job's partitions wait on the
 * executors' disks until the next job shuffles them. Spark makes again any that it loses.
 */
final class Stages {
  private Stages() {}

  /** `input` is the RDD of the job that this one reads, if there is one. */
  static JavaRDD<byte[]> of(
      JavaSparkContext spark, Job job, JavaRDD<byte[]> input, Worker.Settings settings) {
    byte[] query = job.query;
    JavaRDD<byte[]> batches = spark.parallelize(job.batches, job.batches.size());
    if (job.needed.length == 0) {
      return batches.flatMap(
          batch -> Worker.run(settings, query, batch, Collections.emptyIterator()));
    }
    int[] needed = job.needed;
    Job.Reader[] readers = job.readers;
    JavaRDD<byte[]> shuffled = slice(input, 0, needed.length)
                                   .mapPartitionsToPair(packets -> route(packets, needed, readers))
                                   .partitionBy(new HashPartitioner(readers.length))
                                   .values();
    return batches.zipPartitions(
        shuffled, (batch, parcels) -> Worker.run(settings, query, batch.next(), parcels));
  }

  static JavaRDD<byte[]> slice(JavaRDD<byte[]> all, int first, int end) {
    Function1<Object, Object> within = (Function1<Object, Object> & Serializable)
        index -> (int) index >= first && (int) index < end;
    return all.wrapRDD(PartitionPruningRDD.create(all.rdd(), within));
  }

  private static Iterator<Tuple2<Integer, byte[]>> route(
      Iterator<byte[]> packets, int[] needed, Job.Reader[] readers) {
    if (Worker.succeeded(packets.next()) < needed[TaskContext.getPartitionId()]) {
      throw new IllegalStateException("a task whose output was lost failed when it ran again");
    }
    Iterable<byte[]> parcels = () -> packets;
    return StreamSupport.stream(parcels.spliterator(), false)
        .flatMap(parcel -> copiesOf(parcel, readers).stream())
        .iterator();
  }

  private static List<Tuple2<Integer, byte[]>> copiesOf(byte[] parcel, Job.Reader[] readers) {
    ByteBuffer fields = Packets.fieldsOf(parcel);
    byte[] low = Packets.getString(fields);
    byte[] high = Packets.getOptionalString(fields);
    List<Tuple2<Integer, byte[]>> copies = new ArrayList<>();
    for (int batch = 0; batch < readers.length; batch++) {
      if (readers[batch].reads(low, high))
        copies.add(new Tuple2<>(batch, parcel));
    }
    return copies;
  }
}
