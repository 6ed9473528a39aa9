lib_sources += files(
  'cpu.c',
  'deflate.c',
  'digest.c',
  'error.c',
  'fill.c',
  'unique-name.c',
  'wire.c',
)
lib_deps += [dependency('nettle'), dependency('zlib')]
