#!/usr/bin/env python3
"""Prints the map's edges, and each workload's state whenever it changes.

usage: consumer.py HOST:PORT IDLE_AFTER_SECONDS [FOLDER]

FOLDER holds a token for the audience ebb, and Ebb's ca.crt. Without it, the controller must be on this machine.
First generate the package ebb.v1 beside this file, as docs/api.md shows.
"""

import os
import sys
import time
from pathlib import Path

import grpc
from ebb.v1 import map_pb2, map_service_pb2, map_service_pb2_grpc


def connect(address: str, folder: Path | None) -> grpc.Channel:
    if folder is None:
        return grpc.insecure_channel(address)
    # Both files are replaced from time to time, so each stream reads them anew.
    credentials = grpc.composite_channel_credentials(
        grpc.ssl_channel_credentials((folder / "ca.crt").read_bytes()),
        grpc.access_token_call_credentials((folder / "token").read_text().strip()),
    )
    name = f"ebb-controller.{os.environ.get('EBB_SYSTEM_NAMESPACE', 'ebb-system')}.svc"
    return grpc.secure_channel(address, credentials, [("grpc.ssl_target_name_override", name)])


def show(event: map_service_pb2.WatchResponse) -> None:
    kind = event.WhichOneof("event")
    edges = [event.edge_new] if kind == "edge_new" else event.snapshot.edges
    changed = kind in ("workload_idle", "workload_active", "workload_unknown")
    for edge in edges:
        print(f"{edge.client.name} -> {edge.server.name}:{edge.port}", flush=True)
    for workload in [getattr(event, kind)] if changed else event.snapshot.workloads:
        print(f"{workload.name} is {map_pb2.Idleness.State.Name(workload.state)}: {workload.reason}", flush=True)


def main(address: str, seconds: str, folder: str = "") -> None:
    request = map_service_pb2.WatchRequest(idle_after={"seconds": int(seconds)})
    while True:
        try:
            with connect(address, Path(folder) if folder else None) as channel:
                for event in map_service_pb2_grpc.MapServiceStub(channel).Watch(request):
                    show(event)
        except grpc.RpcError as error:
            print(f"disconnected: {error.details()}", file=sys.stderr)
        # Each stream starts with a snapshot, so nothing is missed meanwhile.
        time.sleep(1)


if __name__ == "__main__":
    if len(sys.argv) not in (3, 4):
        sys.exit(__doc__)
    main(*sys.argv[1:])
