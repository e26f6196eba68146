apiVersion: v1
kind: Namespace
metadata:
  name: ebb-system
  labels:
    app.kubernetes.io/name: ebb
    # The baseline level forbids the agent's hostPath volume and its three capabilities.
    pod-security.kubernetes.io/enforce: privileged
