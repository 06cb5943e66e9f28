"""The flags of `ray start`, from the wheels of Ray 2.3, 2.9, 2.35, 2.46, 2.49, 2.52, 2.56 and 2.61."""

NEWEST = (2, 61)
INTEGERS = (
    *("num-cpus", "num-gpus", "memory", "object-store-memory", "system-reserved-memory", "port", "dashboard-port"),
    *("object-manager-port", "node-manager-port", "min-worker-port", "max-worker-port", "ray-client-server-port"),
    *("dashboard-agent-listen-port", "dashboard-agent-grpc-port", "runtime-env-agent-port", "metrics-export-port"),
    *("dashboard-grpc-port", "gcs-server-port", "redis-max-memory"),
)
SIZES = ("memory", "object-store-memory", "system-reserved-memory")  # in bytes
SWITCHES = (
    *("head", "no-redirect-output", "enable-object-reconstruction", "no-monitor", "ray-debugger-external"),
    *("disable-usage-stats", "enable-resource-isolation", "verbose"),
)
OTHERS = (
    *("block", "address", "node-ip-address", "node-name", "resources", "labels", "labels-file", "worker-port-list"),
    *("redis-username", "redis-password", "redis-shard-ports", "include-dashboard", "dashboard-host", "temp-dir"),
    *("plasma-directory", "object-spilling-directory", "autoscaling-config", "system-config", "tracing-startup-hook"),
    *("include-log-monitor", "system-reserved-cpu", "cgroup-path", "proxy-server-url", "log-style", "log-color"),
    *("storage", "plasma-store-socket-name", "raylet-socket-name"),
)
KNOWN = (*INTEGERS, *SWITCHES, *OTHERS)
HEAD_ONLY = ("port", "redis-shard-ports", "include-dashboard")

# The last release that is known not to have a flag yet.
NOT_YET_IN = {
    "runtime-env-agent-port": (2, 3),
    **dict.fromkeys(("redis-username", "include-log-monitor", "labels-file", "object-spilling-directory"), (2, 35)),
    **dict.fromkeys(("enable-resource-isolation", "cgroup-path"), (2, 35)),
    **dict.fromkeys(("system-reserved-cpu", "system-reserved-memory"), (2, 35)),
    "proxy-server-url": (2, 52),
}
# The first release that is known to have it no more.
GONE_FROM = {
    "redis-max-memory": (2, 46),
    **dict.fromkeys(("dashboard-grpc-port", "gcs-server-port", "storage"), (2, 49)),
    **dict.fromkeys(("plasma-store-socket-name", "raylet-socket-name"), (2, 49)),
}
