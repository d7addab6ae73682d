package org.apache.spark

import scala.collection.mutable

import org.apache.spark.rpc.{RpcCallContext, RpcEndpoint, RpcEndpointRef, RpcEnv}
import org.apache.spark.util.RpcUtils

/** Lets a task ask the driver, over Spark's own connection. A question is numbers, which any class loader can read. */
object UnskewRpc {
  private val Name = "unskew"
  private val drivers = mutable.WeakHashMap.empty[SparkEnv, RpcEndpointRef]

  def serve(answer: Array[Long] => Boolean): Unit = {
    val endpoint = new RpcEndpoint {
      override val rpcEnv: RpcEnv = SparkEnv.get.rpcEnv
      override def receiveAndReply(call: RpcCallContext): PartialFunction[Any, Unit] = { case question: Array[Long] =>
        call.reply(answer(question))
      }
    }
    endpoint.rpcEnv.setupEndpoint(Name, endpoint): Unit
  }

  def ask(question: Array[Long]): Boolean = {
    val env = SparkEnv.get
    synchronized(drivers.getOrElseUpdate(env, RpcUtils.makeDriverRef(Name, env.conf, env.rpcEnv)))
      .askSync[Boolean](question)
  }
}
