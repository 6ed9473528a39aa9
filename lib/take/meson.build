lib_sources += files(
  'frame-cache.c',
  'header-query.c',
  'import.c',
  'sampler.c',
  'take-writer.c',
  'take.c',
)
