session_lib = static_library(
  'session',
  files('checked_states.c', 'clock.c', 'commands.c', 'cues.c', 'follow.c', 'inputs.c'),
  files('loading.c', 'playout.c', 'pose.c', 'prediction.c', 'session.c', 'uplink.c'),
  include_directories: client_include,
  dependencies: wire,
)
session = declare_dependency(link_with: session_lib, include_directories: client_include, dependencies: wire)

client_lib = static_library('client', 'client.c', dependencies: [session, link])
client = declare_dependency(link_with: client_lib, dependencies: [session, link])
