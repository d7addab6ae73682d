package unskew.exec

import org.apache.spark.rdd.RDD
import org.apache.spark.sql.catalyst.InternalRow
import org.apache.spark.sql.catalyst.expressions._
import org.apache.spark.sql.execution.{SparkPlan, UnaryExecNode}

/** The totals that a range is given, and how many rows it had when they were taken. */
final case class Carried(totals: UnsafeRow, rows: Long)

/** Projects `columns` from each row and its partition's totals. A plan does not show those, since they are data. */
final case class CarryExec(
    columns: Seq[NamedExpression],
    totals: Seq[Attribute],
    carried: Map[Int, Carried],
    override val outputOrdering: Seq[SortOrder],
    child: SparkPlan
) extends UnaryExecNode {
  override def nodeName: String = "UnskewCarry"
  override def output: Seq[Attribute] = columns.map(_.toAttribute)
  override def producedAttributes: AttributeSet = AttributeSet(totals)
  override protected def stringArgs: Iterator[Any] = Iterator(s"${carried.size} tasks")

  override protected def doExecute(): RDD[InternalRow] = {
    val (projected, input, carriedTo) = (columns, child.output ++ totals, carried)
    child.execute().mapPartitionsWithIndex { (range, rows) =>
      val project = UnsafeProjection.create(projected, input)
      val both = new JoinedRow().withRight(carriedTo(range).totals)
      var missing = carriedTo(range).rows
      def end: Iterator[InternalRow] =
        if (missing == 0) Iterator.empty else throw new IllegalStateException(CarryExec.InputChanged)
      rows.map { row => missing -= 1; project(both.withLeft(row)) } ++ end
    }
  }

  override protected def withNewChildInternal(newChild: SparkPlan): SparkPlan = copy(child = newChild)
}

object CarryExec {
  private val InputChanged =
    "unskew: a window's input had other rows when Spark computed it again, so its totals no longer hold. " +
      "Run the query again, checkpoint that input, or set spark.unskew.mode to off"
}
