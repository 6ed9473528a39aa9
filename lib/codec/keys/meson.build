lib_sources += files(
  'curve.c',
  'fit.c',
  'motion.c',
  'samples.c',
  'search.c',
  'span.c',
)
