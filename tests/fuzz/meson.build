fuzz_targets = static_library('fuzz-targets',
  'audio.c',
  'characters.c',
  'codecs.c',
  'columns.c',
  'container.c',
  'datagrams.c',
  'formats.c',
  'header-codec.c',
  'humanoids.c',
  'pcm.c',
  'rows.c',
  'target.c',
  dependencies: plug_internal_dep,
)

replay = executable('replay', 'replay.c', link_with: fuzz_targets, dependencies: plug_internal_dep)
test('replay', replay,
  args: meson.current_source_dir() / 'corpus',
  suite: 'fuzz',
  env: test_env,
  timeout: 300,
)

# run.sh builds this, with clang.
executable('fuzzer', 'libfuzzer.c',
  link_with: fuzz_targets,
  link_args: '-fsanitize=fuzzer',
  dependencies: plug_internal_dep,
  build_by_default: false,
)
