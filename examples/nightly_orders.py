"""The demo's job: every order, with what its customer had spent by then."""

import sys

from pyspark.sql import SparkSession, Window
from pyspark.sql import functions as F

spark = SparkSession.builder.appName("nightly-orders").getOrCreate()
so_far = Window.partitionBy("customer_id").orderBy("placed_at")
spark.read.parquet(f"{sys.argv[1]}/orders").withColumn("spent", F.sum("amount").over(so_far)).write.parquet(sys.argv[2])
