daemon = declare_dependency(
  link_with: static_library(
    'daemon',
    files('await.c', 'crash.c', 'daemon.c', 'notices.c', 'ticker.c', 'reload.c', 'rooms.c', 'hosted_room.c'),
    dependencies: [link, lobby, settings, store],
  ),
  dependencies: [link, lobby, settings, store],
)
