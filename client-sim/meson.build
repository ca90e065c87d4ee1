client_include = include_directories('.', 'include')

subdir('session')
subdir('bot')
subdir('play')
