lib_sources += files(
  'deflate.c',
  'error.c',
  'fill.c',
  'unique-name.c',
  'wire.c',
)
lib_deps += dependency('zlib')
