daemon = declare_dependency(
  link_with: static_library(
    'daemon',
    files(
      'await.c',
      'builds.c',
      'crash.c',
      'daemon.c',
      'hosted_room.c',
      'load.c',
      'notices.c',
      'reload.c',
      'replays.c',
      'resume.c',
      'rooms.c',
      'ticker.c',
      'websockets.c',
      'worlds.c',
    ),
    dependencies: [link, lobby, settings, store, websocket, workers],
  ),
  dependencies: [link, lobby, settings, store, websocket, workers],
)
