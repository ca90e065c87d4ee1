gnutls = dependency('gnutls', include_type: 'system')

net = declare_dependency(
  link_with: static_library(
    'net',
    files('certificate.c', 'http_client.c', 'http_request.c', 'http_server.c', 'listener.c', 'rcon.c'),
    files('tls_relay.c'),
    include_directories: server_include,
    dependencies: [
      base,
      libuv,
      gnutls,
      dependency('libcurl', version: '>=7.80', include_type: 'system'),
      dependency('libmicrohttpd', version: '>=0.9.75', include_type: 'system'),
    ],
  ),
  include_directories: server_include,
  dependencies: [base, libuv],
)

websocket = declare_dependency(
  link_with: static_library(
    'websocket',
    files('websocket.c', 'websocket_link.c'),
    dependencies: [net, link, gnutls, cc.find_library('wslay', has_headers: 'wslay/wslay.h')],
  ),
  dependencies: [net, link],
)
