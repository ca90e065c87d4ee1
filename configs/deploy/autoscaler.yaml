# Keeps two empty daemons, among up to 50. A Counter policy would take the places on a draining
# daemon for free ones, and start too few during an update.
apiVersion: autoscaling.agones.dev/v1
kind: FleetAutoscaler
metadata:
  name: lockstep
spec:
  fleetName: lockstep
  policy:
    type: Buffer
    buffer:
      bufferSize: 2
      minReplicas: 2
      maxReplicas: 50
  sync:
    type: FixedInterval
    fixedInterval:
      seconds: 15
