subdir('session')
subdir('bot')
subdir('play')
