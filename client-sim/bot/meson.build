bot_lib = static_library(
  'bot',
  files('bot.c', 'light.c', 'soak.c', 'swarm.c', 'tally.c', 'recorder.c'),
  dependencies: [client, libuv, replay],
)
bot = declare_dependency(link_with: bot_lib, dependencies: [client, libuv, link_batching, replay])
