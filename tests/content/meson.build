subdir('read')
programs += [['content', 'compile', files('compile_test.c'), [stage]]]
