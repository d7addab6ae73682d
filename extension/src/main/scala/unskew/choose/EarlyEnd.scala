package unskew.choose

import org.apache.spark.sql.execution.{CollectLimitExec, SparkPlan}

import unskew.analyse.Destination

/** `show()` and `take` run a stage's tasks in their order, and stop once they have enough rows. */
object EarlyEnd {

  /** A join or a filter may drop most of them. */
  private val RowsReadForEach = 10

  /** Whether the first tasks of these inputs are likely to be enough, and none of those is hot. */
  def spares(stage: SparkPlan, destination: Destination, inputs: Seq[Loads]): Boolean = stage match {
    case CollectLimitExec(limit, _, _) if destination == Destination.Collected && limit >= 0 =>
      val cold = inputs.map(loads => loads.ofTask.indices.takeWhile(loads.hotIn(_).isEmpty)).minBy(_.size)
      inputs.map(_.layout).forall { layout =>
        cold.map(layout.bytesOf).sum * layout.rowsPerByte >= RowsReadForEach * limit.toDouble
      }
    case _ => false
  }
}
