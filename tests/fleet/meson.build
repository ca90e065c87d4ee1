programs += [['fleet', 'delivery', files('delivery_test.c') + net_rig, fleet]]
programs += [['fleet', 'systemd', files('systemd_test.c') + net_rig, fleet]]
programs += [['fleet', 'member', files('member_test.c'), fleet_testbed]]
programs += [['fleet', 'chaos', files('chaos_test.c'), fleet_testbed]]
foreach name : ['agones', 'daemon']
  programs += [['fleet', name, files(name + '_test.c', 'sidecar.c') + net_rig, [fleet, cjson]]]
endforeach
foreach name : ['clients', 'console', 'deploy', 'moving']
  scripts += [['fleet', name, files(name + '_test.sh')]]
endforeach
