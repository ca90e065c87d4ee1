subdir('sim')
subdir('content')
scripts += [['builtin', 'layout', files('layout_test.sh')]]
