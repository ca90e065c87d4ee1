cli_sources += files('bench.c', 'table.c', 'tree.c')
cli_needs += content
