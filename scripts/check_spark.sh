#!/usr/bin/env bash
# Runs spark/verify.py on a cluster of two workers on this machine: check_spark.sh [ECBV]
# One row is forged and one has no signature, and a worker is killed while ecbv runs on it.
# Needs Java, and on the PATH the commands of `pip install pyspark duckdb-cli`. CI does not run it.
set -euo pipefail

JOB=$(realpath "$(dirname "$0")/spark/verify.py")
ECBV=$(realpath "${1:-$(dirname "$0")/../target/release/ecbv}")
SCRATCH=$(mktemp -d)
readonly JOB ECBV SCRATCH ROWS=400000 FORGED=123456 UNSIGNED=7 PORT=${PORT:-17077}
readonly MASTER=spark://127.0.0.1:$PORT
export SPARK_LOCAL_IP=127.0.0.1 SPARK_LOCAL_HOSTNAME=127.0.0.1 SPARK_LOCAL_DIRS=$SCRATCH

# start NAME COMMAND...: runs the command in a session of its own, which its descendants share.
declare -A sessions
start() {
    setsid "${@:2}" >"$1.out" 2>"$1.log" &
    sessions[$1]=$!
}

stop() {
    ps -o pid= -s "${sessions[$1]}" | xargs -r kill -KILL 2>/dev/null || true # It may have ended.
}

clean_up() {
    local status=$? name
    for name in "${!sessions[@]}"; do
        stop "$name"
    done
    ((status == 0)) || tail -n 20 "$SCRATCH"/*.log >&2
    rm -rf "$SCRATCH"
}
trap clean_up EXIT

# within SECONDS COMMAND...: repeats the command until it succeeds.
within() {
    local deadline=$((SECONDS + $1))
    until "${@:2}" >/dev/null 2>&1; do
        ((SECONDS < deadline)) || { echo "timed out: ${*:2}" >&2 && exit 1; }
        sleep 0.1
    done
}

cd "$SCRATCH"
cp "$ECBV" ecbv
./ecbv keygen --curve P-256 --out key.pem --pub-out pub.pem
seq -f 'pump|%.0f|2.4' $ROWS | ./ecbv sign --key key.pem --lines --text >signed.jsonl
duckdb -c "COPY (
    SELECT 'pump' AS device, split_part(text, '|', 2)::BIGINT AS time,
        if(time = $FORGED, 9.9, 2.4) AS value,
        if(time = $UNSIGNED, NULL, unhex(sig)) AS signature, time % 8 AS part
    FROM 'signed.jsonl'
) TO 'readings' (FORMAT parquet, PARTITION_BY part)"

SPARK_MASTER_OPTS=-Dspark.master.rest.enabled=false \
    start master spark-class org.apache.spark.deploy.master.Master --host 127.0.0.1 --port "$PORT" --webui-port 0
within 120 grep 'New state: ALIVE' master.log
for worker in first second; do
    start $worker spark-class org.apache.spark.deploy.worker.Worker --host 127.0.0.1 --webui-port 0 \
        --cores 1 --memory 1g --work-dir "$SCRATCH/$worker" "$MASTER"
done
start job spark-submit --master "$MASTER" --conf spark.ui.enabled=false \
    --conf spark.sql.files.minPartitionNum=8 --conf spark.scheduler.minRegisteredResourcesRatio=1 \
    --total-executor-cores 2 --files ecbv,pub.pem "$JOB" "$SCRATCH/readings" "$SCRATCH/judged" \
    --key pub.pem --message '{device}|{time}|{value}' --field sig=signature:base64 --threads 1

within 300 pgrep -s "${sessions[first]}" -x ecbv
stop first
status=0
wait "${sessions[job]}" || status=$?

grep -m 1 -E 'Starting task [0-9]+\.1 ' job.log # A second attempt shows that the kill cost a task.
diff job.out - <<<"equation 1
malformed 1
valid $((ROWS - 2))"
duckdb -csv -noheader -c "
    SELECT count(*), count(DISTINCT time), any_value(time) FILTER (ecbv_verdict <> 'valid')
    FROM 'judged/*.parquet'" | diff - <(echo "$((ROWS - 1)),$((ROWS - 1)),$FORGED")
test $status = 1
echo "every row was judged once, and the forgery was found"
