content_sources += files('brains.c', 'editors.c', 'operands.c', 'trees.c')
