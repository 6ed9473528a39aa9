lib_sources += files(
  'header-query.c',
  'sampler.c',
  'take-writer.c',
  'take.c',
  'window.c',
)
