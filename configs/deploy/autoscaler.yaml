# Keeps places for 150 more rooms than are in use, on 2 to 50 daemons.
apiVersion: autoscaling.agones.dev/v1
kind: FleetAutoscaler
metadata:
  name: lockstep
spec:
  fleetName: lockstep
  policy:
    type: Counter
    counter:
      key: rooms
      bufferSize: 150
      minCapacity: 200
      maxCapacity: 5000
  sync:
    type: FixedInterval
    fixedInterval:
      seconds: 15
