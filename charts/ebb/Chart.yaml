apiVersion: v2
name: ebb
description: Maps Kubernetes traffic with eBPF and finds idle workloads.
type: application
version: 0.1.0
appVersion: 0.1.0
kubeVersion: ">=1.30.0-0"
