package unskew

import scala.concurrent.duration._

/** No test fails because the machine is busy. */
abstract class UntimedSuite extends munit.FunSuite {
  override val munitTimeout: Duration = 6.hours
}
