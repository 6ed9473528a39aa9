lib_sources += files(
  'deflate.c',
  'error.c',
  'wire.c',
)
