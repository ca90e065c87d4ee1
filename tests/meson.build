check = dependency('check', required: get_option('tests'))
if not check.found()
  subdir_done()
endif

# The strictest warnings are for the source: tests may mix integer types freely.
support_args = cc.get_supported_arguments('-Wno-conversion', '-Wno-sign-conversion', '-Wno-pedantic')
support = declare_dependency(
  link_with: static_library(
    'support',
    'support/test.c',
    c_args: support_args,
    dependencies: [check, sodium],
  ),
  compile_args: support_args,
  include_directories: '.',
  dependencies: [base, check],
)

# Each folder adds [suite, name, sources, dependencies] to `programs`, and [suite, name, file] to
# `scripts`, or to `scenarios` for a file that support/scenarios.sh runs.
programs = []
scripts = []
scenarios = []
subdir('support')
subdir('testbed')
subdir('base')
subdir('game')
subdir('wire')
subdir('link')
subdir('replay')
subdir('worker')
subdir('document')
subdir('builtin')
subdir('golden')
subdir('formats')
subdir('command')
subdir('room')
subdir('lobby')
subdir('store')
subdir('net')
subdir('admin')
subdir('fleet')
subdir('session')
subdir('bot')
subdir('play')
subdir('kit')
subdir('web')
subdir('system')
subdir('fuzz')
subdir('limits')

test_env = environment(
  {
    'LOCKSTEP_BIN': meson.project_build_root() / 'tools',
    'LOCKSTEP_SOURCE': meson.project_source_root(),
    'UBSAN_OPTIONS': 'halt_on_error=1:print_stacktrace=1',
  },
)
tests = []
foreach row : programs
  program = executable(row[0] + '-' + row[1], row[2], dependencies: [support, row[3]])
  tests += [[row[0], row[1], program, []]]
endforeach
bash = find_program('bash')
foreach row : scripts
  tests += [[row[0], row[1], bash, row[2]]]
endforeach
foreach row : scenarios
  tests += [[row[0], row[1], bash, [files('support/scenarios.sh'), row[2]]]]
endforeach

# These start first, so that the others run beside them. They are also the suite `long`.
long = [
  'bot/bench',
  'brain/game',
  'brain/tree',
  'fleet/chaos',
  'golden/golden',
  'kit/emulator',
  'kit/installed',
  'play/window',
  'replay/workers',
  'room/room',
  'session/session',
  'system/backend',
  'system/chaos',
  'system/store',
  'worker/rooms',
]
unsanitized = [
  'bot/bench', # its time goes to waiting for figures
  'builtin/layout', # reads only the source
  'kit/emulator', # its time goes to another's code
  'kit/installed', # a sanitized library cannot be loaded by Mono, nor linked without its flags
  'sim/purity', # reads only the source
]
foreach row : tests
  name = row[0] / row[1]
  if get_option('b_sanitize') == 'none' or name not in unsanitized
    test(
      row[1],
      row[2],
      args: row[3],
      suite: name in long ? [row[0], 'long'] : row[0],
      env: test_env,
      timeout: 600,
      priority: name in long ? 1 : 0,
    )
  endif
endforeach
