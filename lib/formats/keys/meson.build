lib_sources += files(
  'curve.c',
  'fit.c',
  'motion.c',
  'search.c',
  'span.c',
)
