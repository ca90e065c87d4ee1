cli_sources += files('tree_main.c')
cli_needs += content
