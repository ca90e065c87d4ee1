subdir('table')
programs += [['content', 'compile', files('compile_test.c'), [fixture]]]
scripts += [['content', 'manual', files('manual_test.sh')]]
subdir('world')
subdir('tiled')
scripts += [['content', 'files', files('files_test.sh')]]
