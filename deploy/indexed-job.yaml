# Three shards and no coordinator. The shard that finishes last writes the index and the manifest.
# Edit the image, the claim and the arguments; keep `completions` and the N of --shard the same.
apiVersion: batch/v1
kind: Job
metadata:
  name: fanjoin-shards
spec:
  completionMode: Indexed
  completions: 3
  parallelism: 3
  backoffLimit: 20
  podFailurePolicy:
    rules:
      - action: Ignore
        onPodConditions: [{type: DisruptionTarget}]
      - action: FailJob
        onExitCodes: {operator: In, values: [2]}
  template:
    spec:
      restartPolicy: Never
      automountServiceAccountToken: false
      securityContext: {runAsNonRoot: true, fsGroup: 10001, seccompProfile: {type: RuntimeDefault}}
      containers:
        - name: fanjoin
          image: fanjoin:0.1.0
          imagePullPolicy: IfNotPresent
          args:
            - run
            - cms-by-network
            - --in=/data/inputs
            - --out=/data/shards
            - --shard=$(SHARD)/3
            - --set=reporting_entity_name=Example Health
            - --set=reporting_entity_type=health insurance issuer
            - --set=last_updated_on=2027-01-01
            - --set=base_url=https://example.com/2027-01-01
          env:
            - name: SHARD
              valueFrom:
                fieldRef: {fieldPath: "metadata.annotations['batch.kubernetes.io/job-completion-index']"}
          resources:
            requests: {cpu: 500m, memory: 1Gi}
            limits: {cpu: "2", memory: 2Gi}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
          volumeMounts:
            - {name: data, mountPath: /data}
            - {name: scratch, mountPath: /tmp}
      volumes:
        - {name: data, persistentVolumeClaim: {claimName: fanjoin-data}}
        - {name: scratch, emptyDir: {}}
