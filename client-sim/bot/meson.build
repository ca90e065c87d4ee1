bot_lib = static_library(
  'bot',
  files('bot.c', 'group.c', 'light.c', 'recorder.c', 'soak.c', 'stats.c'),
  dependencies: [client, libuv, replay],
)
bot = declare_dependency(link_with: bot_lib, dependencies: [client, libuv, replay])
