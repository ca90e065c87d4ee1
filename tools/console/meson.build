cli_sources += files('main.c', 'prompt.c', 'remote.c')
cli_needs += [cjson, command, net, secrets, dependency('libedit', include_type: 'system')]
