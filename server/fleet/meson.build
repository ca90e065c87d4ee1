fleet = declare_dependency(
  link_with: static_library(
    'fleet',
    files('agones.c', 'delivery.c', 'game_server.c', 'systemd.c'),
    dependencies: [cjson, net, store, dependency('libsystemd', include_type: 'system')],
  ),
  dependencies: [net, store],
)
