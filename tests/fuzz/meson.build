fuzz_targets = declare_dependency(
  link_with: static_library(
    'fuzz-targets',
    files('common.c', 'content.c', 'link.c', 'stored.c', 'typed.c', 'wal.c', 'websocket.c', 'wire.c', 'worker.c', 'written.c'),
    c_args: [
      '-DLS_CONFIGS="@0@"'.format(meson.project_source_root() / 'configs'),
      '-DLS_FUZZ_SAMPLE="@0@"'.format(meson.current_source_dir() / 'content.json'),
      '-DLS_TEST_CONTENT="@0@"'.format(meson.project_source_root() / 'tests/builtin/content'),
    ],
    dependencies: [support, testbed, content, sandbox, net, store, websocket, workers, enet, cjson, dependency('libzip')],
  ),
  compile_args: '-DLS_FUZZ_CORPUS="@0@"'.format(meson.current_source_dir() / 'corpus'),
  dependencies: testbed,
)
programs += [['fuzz', 'corpus', files('corpus_test.c'), fuzz_targets]]

# Only tools/fuzz builds this, with clang.
executable(
  'fuzzer',
  'fuzzer.c',
  link_args: '-fsanitize=fuzzer',
  dependencies: [fuzz_targets, support.partial_dependency(compile_args: true, includes: true)],
  build_by_default: false,
)
