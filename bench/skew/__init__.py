"""Skewed queries on real Spark, four ways: without AQE, with it, with textbook salting, and with unskew."""
