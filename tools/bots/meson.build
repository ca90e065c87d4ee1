cli_sources += files('bots.c')
cli_needs += [bot, games]
