{{- /* The test writes the manifests, and Helm's part is to own them. */ -}}
{{ .Values.manifests }}
