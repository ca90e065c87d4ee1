programs += [
  ['fleet', 'agones', files('agones_test.c', 'sidecar.c') + net_rig, [fleet, cjson]],
  ['fleet', 'delivery', files('delivery_test.c') + net_rig, [fleet]],
]
