cli_sources += files('bots.c', 'demo.c', 'trial.c')
cli_needs += [bot, cjson, games, net, secrets]
