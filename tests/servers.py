"""Real servers for tests, on loopback."""

import json
import os
import select
import signal
import socket
import socketserver
import subprocess
import sys
import threading
import time
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from urllib.request import urlopen

import pyspark

from scenarios.session import LOCAL_SETTINGS

_given_ports = set()


def free_port():
    """Never the same one twice, since its first taker may not have bound it yet."""
    while True:
        with socket.socket() as probe:
            probe.bind(("127.0.0.1", 0))
            port = probe.getsockname()[1]
        if port not in _given_ports:
            _given_ports.add(port)
            return port


def wait_until(is_ready, what, seconds=120):
    deadline = time.monotonic() + seconds
    while not (result := is_ready()):
        assert time.monotonic() < deadline, f"gave up waiting for {what}"
        time.sleep(0.2)
    return result


def is_listening(port, host="127.0.0.1"):
    with socket.socket() as probe:
        return probe.connect_ex((host, port)) == 0


@contextmanager
def serving(command, port, log, **environment):
    """Runs a server, and ends it and the processes that it started."""
    environment = os.environ | {"SPARK_LOCAL_IP": "127.0.0.1", "SPARK_LOCAL_HOSTNAME": "localhost"} | environment
    with Path(log).open("w") as output:
        process = subprocess.Popen(
            [*map(str, command)],
            stdout=output,
            stderr=output,
            env=environment,
            cwd=Path(log).parent,
            start_new_session=True,
        )
    try:
        wait_until(lambda: process.poll() is not None or is_listening(port, environment["SPARK_LOCAL_IP"]), command[0])
        assert process.poll() is None, Path(log).read_text()[-3000:]
        yield process
    finally:
        if process.poll() is None:
            os.killpg(process.pid, signal.SIGKILL)
        process.wait()


class Relay(socketserver.ThreadingTCPServer):
    """Passes connections on to a port, counts the bytes that come back, and drops them all while `is_down`."""

    daemon_threads = True

    def __init__(self, port):
        super().__init__(("127.0.0.1", 0), None)
        self.port, self.address, self.fetched_bytes, self.is_down = (
            port,
            f"127.0.0.1:{self.server_address[1]}",
            0,
            False,
        )
        threading.Thread(target=self.serve_forever, args=(0.05,), daemon=True).start()

    def finish_request(self, request, _client):
        with suppress(OSError), socket.create_connection(("127.0.0.1", self.port)) as server:
            while not self.is_down:
                for source in select.select([request, server], [], [], 0.1)[0]:
                    if not (data := source.recv(1 << 16)):
                        return
                    self.fetched_bytes += len(data) if source is server else 0
                    (request if source is server else server).sendall(data)

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()


@contextmanager
def history_server(logs, folder, **environment):
    """Yields the address of a History Server, once it lists all these logs."""
    port, log = free_port(), folder / "history.log"
    address = f"http://127.0.0.1:{port}"

    def lists_all():
        with urlopen(f"{address}/api/v1/applications") as answer:
            return len(json.load(answer)) == len(list(logs.glob("[!.]*")))

    options = f"-Dspark.history.fs.logDirectory={logs.as_uri()} -Dspark.history.ui.port={port}"
    options += f" -Dspark.history.store.path={folder / 'store'}"
    command = [spark_script("spark-class"), "org.apache.spark.deploy.history.HistoryServer"]
    with serving(command, port, log, SPARK_HISTORY_OPTS=options, **environment):
        # It listens first, and then adds its pages one by one. Meanwhile any path gives an error, or its home page.
        wait_until(lambda: "Bound HistoryServer" in log.read_text(), "the History Server's pages")
        wait_until(lists_all, "the History Server's applications")
        yield address


@contextmanager
def s3_server(folder):
    """Yields the port of an S3 server that takes the key and the secret "dummy"."""
    identity = {"name": "tests", "credentials": [{"accessKey": "dummy", "secretKey": "dummy"}], "actions": ["Admin"]}
    (folder / "s3.json").write_text(json.dumps({"identities": [identity]}))
    port = free_port()
    command = ["weed", "server", "-s3", f"-dir={folder}", "-ip=127.0.0.1", "-ip.bind=127.0.0.1", f"-s3.port={port}"]
    command += [
        f"-s3.config={folder / 's3.json'}",
        "-master.volumeSizeLimitMB=64",
        "-volume.max=20",
        "-volume.minFreeSpace=0",
    ]
    command += ["-master.telemetry=false", "-s3.port.iceberg=0"]
    command += [f"-{name}={free_port()}" for name in ("master.port", "volume.port", "filer.port")]
    command += [f"-{part}.port.grpc={free_port()}" for part in ("master", "volume", "filer", "s3")]
    with serving(command, port, folder / "s3.log"):
        yield port


def spark_script(name):
    return Path(pyspark.__file__).parent / "bin" / name


@contextmanager
def standalone_cluster(folder, hosts):
    """Yields the address of a master that has a worker with one core on each of these loopback addresses."""

    def daemon(kind, host, port, *arguments):
        command = [spark_script("spark-class"), f"org.apache.spark.deploy.{kind.lower()}.{kind}", "--host", host]
        command += ["--port", port, "--webui-port", free_port(), *arguments]
        settings = {
            "SPARK_LOCAL_IP": host,
            "SPARK_LOCAL_HOSTNAME": host,
            "SPARK_MASTER_OPTS": "-Dspark.master.rest.enabled=false",
        }
        return serving(command, port, folder / f"{kind}-{host}.log", **settings)

    port = free_port()
    master = f"spark://127.0.0.1:{port}"
    with ExitStack() as daemons:
        daemons.enter_context(daemon("Master", "127.0.0.1", port))
        for host in hosts:
            daemons.enter_context(
                daemon("Worker", host, free_port(), "--cores", 1, "--work-dir", folder / host, master)
            )
        yield master


def conf_options(settings):
    return [word for key, value in settings.items() for word in ("--conf", f"{key}={value}")]


def run_checked(command, folder, seconds=600, **environment):
    environment = os.environ | {"SPARK_LOCAL_IP": "127.0.0.1", "PYSPARK_PYTHON": sys.executable} | environment
    result = subprocess.run(command, cwd=folder, env=environment, capture_output=True, text=True, timeout=seconds)
    assert result.returncode == 0, result.stdout[-3000:] + result.stderr[-3000:]
    return result


def submit(script, folder, settings, *arguments, seconds=600):
    """Runs a PySpark script under spark-submit, in local mode."""
    (folder / "job.py").write_text(script)
    options = conf_options(LOCAL_SETTINGS | settings)
    return run_checked([spark_script("spark-submit"), *options, "job.py", *arguments], folder, seconds)


@contextmanager
def connect_server(folder, settings):
    """Yields the address of a Spark Connect server."""
    port = free_port()
    settings = settings | {"spark.connect.grpc.binding.address": "127.0.0.1", "spark.connect.grpc.binding.port": port}
    command = [spark_script("spark-submit"), "--class", "org.apache.spark.sql.connect.service.SparkConnectServer"]
    command += conf_options(settings)
    with serving([*command, "spark-internal"], port, folder / "connect.log"):
        yield f"sc://127.0.0.1:{port}"
