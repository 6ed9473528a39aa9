lib_sources += files(
  'budget.c',
  'channels.c',
  'format.c',
  'key-grid.c',
  'reader.c',
  'sampling.c',
  'scalars.c',
  'stream-header.c',
  'track.c',
)
