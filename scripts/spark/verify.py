"""Copy a Parquet table with each row's verdict, running ecbv on each partition.

    spark-submit --files ecbv,KEYS verify.py SOURCE TARGET FLAG...

The flags are those of `ecbv verify`. Exits with 0 only if every row is valid.
"""

import shlex
import sys

from pyspark.sql import SparkSession
from pyspark.sql.functions import struct, to_json

# Status 1 is a verdict. Any higher one fails the task, which Spark then runs again.
VERIFY = """./ecbv verify --input-format json --keep-going --allow-empty \\
    --print all "$@" || test $? = 1"""
# By default, JSON would cut a time to milliseconds.
WHOLE_TIMES = {
    "timestampFormat": "yyyy-MM-dd'T'HH:mm:ss.SSSSSSXXX",
    "timestampNTZFormat": "yyyy-MM-dd'T'HH:mm:ss.SSSSSS",
}


def main(source: str, target: str, *flags: str) -> int:
    spark = SparkSession.builder.appName("ecbv").getOrCreate()
    rows = spark.read.parquet(source)
    command = shlex.join(["sh", "-c", VERIFY, "sh", *flags])
    lines = rows.select(to_json(struct("*"), WHOLE_TIMES)).rdd.map(lambda row: row[0])
    judged = lines.pipe(command, checkCode=True)
    schema = rows.schema.add("ecbv_verdict", "string")
    spark.read.json(judged, schema, mode="FAILFAST").write.parquet(target)

    groups = spark.read.parquet(target).groupBy("ecbv_verdict").count().collect()
    counts = {group["ecbv_verdict"]: group["count"] for group in groups}
    # ecbv does not print a malformed row. It names it in the executor's stderr.
    total = rows.count()
    counts["malformed"] = total - sum(counts.values())
    for verdict, count in sorted(counts.items()):
        print(verdict, count)
    return 0 if counts.get("valid") == total else 1


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
