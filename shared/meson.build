shared_include = include_directories('.', 'include')
install_headers('include/lockstep/game.h', 'include/lockstep/worker.h', subdir: 'lockstep')

subdir('base')
subdir('game')
subdir('wire')
subdir('link')
subdir('replay')
if host_machine.system() == 'linux'
  subdir('worker')
endif
if not client_only
  subdir('document')
  subdir('builtin')
endif
