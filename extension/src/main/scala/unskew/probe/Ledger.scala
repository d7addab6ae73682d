package unskew.probe

import java.lang.ref.WeakReference
import java.util.concurrent.atomic.AtomicLong

import scala.collection.concurrent.TrieMap
import scala.collection.mutable

import org.apache.spark.{SparkContext, UnskewRpc}

/** The first checksum of each partition that several tasks read. It stays on the driver, for as long as its plan does. */
final class Ledger private (id: Long) extends Serializable {
  @transient private val first = TrieMap.empty[Long, Long]

  /** Called in a task. */
  def confirm(partition: Int, checksum: Long): Unit =
    if (!UnskewRpc.ask(Array(id, partition.toLong, checksum))) throw new InputChanged

  private def agrees(partition: Long, checksum: Long): Boolean =
    first.putIfAbsent(partition, checksum).forall(_ == checksum)
}

object Ledger {
  private val ids = new AtomicLong
  private val ledgers = TrieMap.empty[Long, WeakReference[Ledger]]
  private val served = mutable.WeakHashMap.empty[SparkContext, Unit]

  def open(context: SparkContext): Ledger = {
    val id = ids.incrementAndGet()
    val ledger = new Ledger(id)
    ledgers --= ledgers.collect { case (old, reference) if reference.get == null => old }
    ledgers(id) = new WeakReference(ledger)
    synchronized(served.getOrElseUpdate(context, UnskewRpc.serve(answer)))
    // If this Spark cannot ask the driver, that shows now and not in a task.
    ledger.confirm(-1, 0)
    ledger
  }

  private def answer(question: Array[Long]): Boolean =
    ledgers.get(question(0)).flatMap(reference => Option(reference.get)).forall(_.agrees(question(1), question(2)))
}

/** No right answer is left, since some tasks have already used the rows as they were. */
final class InputChanged
    extends IllegalStateException(
      "unskew: the rows of a skewed task were different when Spark computed them again, as after the loss of an executor, " +
        "so a source has changed while the query ran. Run it again, checkpoint that input, or set spark.unskew.mode to off"
    )
