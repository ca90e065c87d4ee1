member = declare_dependency(
  link_with: static_library(
    'member',
    files('guiding.c', 'holding.c', 'import.c', 'member.c', 'moving.c'),
    dependencies: [lobby, store],
  ),
  dependencies: [lobby, store],
)

fleet = declare_dependency(
  link_with: static_library(
    'fleet',
    files('agones.c', 'delivery.c', 'game_server.c', 'systemd.c'),
    dependencies: [cjson, net, store, dependency('libsystemd', include_type: 'system')],
  ),
  dependencies: [net, store],
)
