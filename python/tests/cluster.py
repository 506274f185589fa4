"""Runs a command twice beside a Ray cluster of two workers, and writes its statuses and outputs to runs.json."""

import json
import os
import subprocess
import sys
from pathlib import Path

# Ray stays on loopback, and has nowhere to report to. With this file, it doesn't ask the network which cloud it is on.
Path("ray_bootstrap_config.yaml").write_text("{}")
os.environ.update(
    HOME=os.getcwd(), RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER="0", RAY_USAGE_STATS_ENABLED="0", RAY_USAGE_STATS_REPORT_URL=""
)

from ray.cluster_utils import Cluster  # noqa: E402

NODE = {"num_gpus": 0, "object_store_memory": 100 * 2**20}

cluster = Cluster(initialize_head=True, head_node_args={"num_cpus": 0, "include_dashboard": False, **NODE})
try:
    for name in "ab":
        # A worker's processes inherit its name.
        os.environ["WORKER"] = name
        cluster.add_node(num_cpus=1, **NODE)
    os.environ.update(WORKER="", RAY_ADDRESS=cluster.address)
    runs = [subprocess.run(sys.argv[1:], stdout=subprocess.PIPE, text=True) for _ in range(2)]
    Path("runs.json").write_text(json.dumps([[run.returncode, run.stdout] for run in runs]))
finally:
    cluster.shutdown()
