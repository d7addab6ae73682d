package org.apache.spark.ui.skew

import org.apache.spark.status.KVUtils
import org.apache.spark.util.kvstore.InMemoryStore
import org.apache.spark.util.{JsonProtocol, SizeEstimator}

import unskew.UntimedSuite
import unskew.record.{SkewRecord, StageFacts, TopKey}

final class SkewListenerSuite extends UntimedSuite {
  private def record(query: Int, partition: Int) = {
    val (top, facts) = (TopKey(Some(Seq(Some(s"key $query"))), 0.5), StageFacts("join", "large", 9, false, Array(1L)))
    SkewRecord(
      query.toLong,
      query,
      query,
      Seq("k"),
      Seq("string"),
      Some(partition),
      Seq(top),
      "cured",
      None,
      None,
      Some(facts)
    )
  }

  test("it holds as much after 10,000 queries as after 2,000") {
    val store = new InMemoryStore
    val listener = new SkewListener(store)
    def sizeAfter(queries: Range) = {
      for (query <- queries; partition <- 0 until 20) listener.onOtherEvent(record(query, partition))
      SizeEstimator.estimate(listener)
    }
    val (early, late) = (sizeAfter(0 until 2000), sizeAfter(2000 until 10000))
    assert(late < 1.2 * early && late < (10 << 20), s"$early to $late")
    assertEquals(KVUtils.viewToSeq(store.view(classOf[SkewEntry])).map(_.records.head.executionId).min, 9000L)
  }

  test("a History Server reads a record of version 1") {
    val line = """{"Event":"unskew.record.SkewRecord","executionId":4,"shuffleId":0,"planId":7,"keys":["k#1"],""" +
      """"types":["int"],"partition":3,"top":[{"values":["7"],"share":0.6}],"outcome":"cured","reason":null,"version":1}"""
    val top = Seq(TopKey(Some(Seq(Some("7"))), 0.6))
    val expected = SkewRecord(4, 0, 7, Seq("k#1"), Seq("int"), Some(3), top, "cured", None, None, None, version = 1)
    assertEquals[Any, Any](JsonProtocol.sparkEventFromJson(line), expected)
  }
}
