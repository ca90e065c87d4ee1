cli_sources += files('bench.c', 'step.c', 'table.c', 'tree.c')
cli_needs += content
