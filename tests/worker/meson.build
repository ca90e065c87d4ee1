# The builds of troubled.c, as libraries in this folder, and one as a program.
foreach name, flags : {
  'troubled': [],
  'troubled-2': ['-DRULES=2', '-DSTRIDE=2'],
  'troubled-changed': ['-DSTRIDE=3'],
  'troubled-globals': ['-DGLOBALS=1'],
}
  shared_module(name, 'troubled.c', c_args: flags, name_prefix: '', include_directories: shared_include)
endforeach
executable(
  'troubled-program',
  files('program.c', 'troubled.c'),
  include_directories: shared_include,
  link_with: liblockstep_worker,
)
executable(
  'toy-program',
  files('../testbed/toy.c', 'program.c', 'toy_entry.c'),
  include_directories: '..',
  dependencies: [base, worker_main],
)

programs += [['worker', 'remote', files('remote_test.c'), [remote_game, testbed]]]
scripts += [['worker', 'rooms', files('rooms_test.sh')]]
