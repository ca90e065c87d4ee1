cli_sources += files('bench.c', 'step.c', 'table.c', 'tree.c', 'world.c')
cli_needs += content
cli_sources += files('floor.c', 'meter.c', 'network.c', 'reliable.c', 'reference.c')
cli_needs += enet
