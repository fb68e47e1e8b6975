{{- if not .Values.credentialsSecret }}
{{- $name := print .Release.Name "-credentials" }}
apiVersion: v1
kind: Secret
metadata:
  name: {{ $name }}
{{- with lookup "v1" "Secret" .Release.Namespace $name }}
data: {{ toJson .data }}
{{- else }}
{{- $pair := genSelfSignedCert "fanjoin" nil (list "fanjoin") 3650 }}
data:
  token: {{ randAlphaNum 48 | b64enc }}
  tls.crt: {{ $pair.Cert | b64enc }}
  tls.key: {{ $pair.Key | b64enc }}
{{- end }}
{{- end }}
