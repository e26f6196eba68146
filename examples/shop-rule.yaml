apiVersion: ebb.dev/v1alpha1
kind: AutoStoppingRule
metadata: {name: shop, namespace: tutorial}
spec:
  selector: {}
  idleAfter: 30s
  mode: Enforce
