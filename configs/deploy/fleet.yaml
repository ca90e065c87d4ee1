# Daemons that each hold up to 100 rooms. docs/deploy.md says how to apply this.
apiVersion: agones.dev/v1
kind: Fleet
metadata:
  name: lockstep
spec:
  # No replicas: the autoscaler sets that, and each `kubectl apply` would put it back.
  scheduling: Packed
  # After an update or a scaling down, the allocated servers in excess move their matches and go.
  allocationOverflow:
    labels:
      lockstep-drain: "true"
  template:
    spec:
      ports:
        - name: game
          portPolicy: Dynamic
          containerPort: 7777
          protocol: UDP
      # Agones's default keeps a node from ever being drained. An evicted daemon moves its matches.
      eviction:
        safe: OnUpgrade
      health:
        initialDelaySeconds: 10
        periodSeconds: 5
        failureThreshold: 3
      counters:
        rooms:
          count: 0
          capacity: 100
      lists:
        matches:
          capacity: 100
      template:
        spec:
          # Longer than LOCKSTEP_DRAIN_LIMIT, for the matches that no other daemon can take.
          terminationGracePeriodSeconds: 1860
          securityContext:
            fsGroup: 10001
          containers:
            - name: lockstep
              image: registry.example.com/lockstep:0.2.0
              env:
                - name: LOCKSTEP_MAX_PLAYERS
                  value: "1100"
                - name: LOCKSTEP_DRAIN_LIMIT
                  value: 30m
                - name: LOCKSTEP_REPLAY_MEGABYTES
                  value: "1000"
              # LOCKSTEP_DATABASE_URL, LOCKSTEP_BACKEND_TOKEN, LOCKSTEP_ADMIN_TOKEN and LOCKSTEP_RESULT_URL.
              envFrom:
                - secretRef:
                    name: lockstep
              # The API has no port on the node: it is reached at the pod's own address.
              ports:
                - name: http
                  containerPort: 7780
              # No CPU limit: a throttled loop makes every room late.
              resources:
                requests:
                  cpu: "1"
                  memory: 512Mi
                limits:
                  memory: 512Mi
              securityContext:
                runAsNonRoot: true
                allowPrivilegeEscalation: false
                readOnlyRootFilesystem: true
                capabilities:
                  drop: [ALL]
                seccompProfile:
                  type: RuntimeDefault
              volumeMounts:
                - name: data
                  mountPath: /var/lib/lockstep
          volumes:
            - name: data
              emptyDir:
                sizeLimit: 4Gi
