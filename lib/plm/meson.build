lib_sources += files(
  'fields.c',
  'sample.c',
)
