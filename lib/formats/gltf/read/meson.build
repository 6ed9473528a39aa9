lib_sources += files(
  'budget.c',
  'channels.c',
  'expressions.c',
  'format.c',
  'key-grid.c',
  'reader.c',
  'sampling.c',
  'scalars.c',
  'stream-header.c',
  'track.c',
)
