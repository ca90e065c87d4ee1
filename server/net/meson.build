net = declare_dependency(
  link_with: static_library(
    'net',
    files(
      'chunks.c',
      'http_answer.c',
      'http_client.c',
      'http_server.c',
      'listener.c',
      'lws.c',
      'rcon.c',
      'url.c',
    ),
    include_directories: server_include,
    dependencies: [base, libuv, dependency('libwebsockets', include_type: 'system')],
  ),
  include_directories: server_include,
  dependencies: [base, libuv],
)
