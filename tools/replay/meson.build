cli_sources += files('describe.c', 'fault.c', 'main.c')
cli_needs += [cjson, games, replay]
