cli_sources += files('describe.c', 'main.c')
cli_needs += [cjson, games, replay]
