subdir('sim')
subdir('content')
