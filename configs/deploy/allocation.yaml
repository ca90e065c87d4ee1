# Takes a place for one room: on a daemon that is in use if one has room, or else on a fresh one.
# Give each match a name of its own, and make the room with that name as its idempotency key.
apiVersion: allocation.agones.dev/v1
kind: GameServerAllocation
spec:
  scheduling: Packed
  priorities:
    - type: Counter
      key: rooms
      order: Ascending
  selectors:
    - gameServerState: Allocated
      matchLabels:
        agones.dev/fleet: lockstep
        agones.dev/sdk-accepting: "true"
      counters:
        rooms:
          minAvailable: 1
      lists:
        matches:
          minAvailable: 1
    - gameServerState: Ready
      matchLabels:
        agones.dev/fleet: lockstep
        agones.dev/sdk-accepting: "true"
  counters:
    rooms:
      action: Increment
      amount: 1
  lists:
    matches:
      addValues: [match-1]
