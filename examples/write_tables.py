"""The demo's table. Eight in ten orders belong to one customer."""

import sys

from pyspark.sql import SparkSession

spark = SparkSession.builder.getOrCreate()
spark.range(0, 10_000_000, 1, 32).selectExpr(
    "id AS order_id",
    "if(id % 10 < 8, 'VIP_USER', concat('c', pmod(xxhash64(id), 200000))) AS customer_id",
    "timestamp_seconds(1700000000 + id * 7919 % 10000019) AS placed_at",
    "cast(pmod(xxhash64(id, 1), 100000) / 100 AS decimal(10, 2)) AS amount",
).write.parquet(f"{sys.argv[1]}/orders")
