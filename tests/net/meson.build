net_rig = files('rig.c')
foreach name : ['http_server', 'http_client', 'rcon']
  programs += [['net', name, files(name + '_test.c') + net_rig, [net]]]
endforeach
programs += [['net', 'websocket', files('websocket_test.c') + net_rig, [websocket]]]
