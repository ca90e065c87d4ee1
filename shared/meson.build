shared_include = include_directories('.', 'include')
install_headers('include/lockstep/game.h', subdir: 'lockstep')

subdir('base')
subdir('content')
subdir('sim')
