fleet = declare_dependency(
  link_with: static_library(
    'fleet',
    files('agones.c', 'delivery.c', 'game_server.c'),
    dependencies: [cjson, net, store],
  ),
  dependencies: [net, store],
)
