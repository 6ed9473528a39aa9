lib_sources += files(
  'channels.c',
  'euler.c',
  'hierarchy.c',
  'reader.c',
  'skeleton.c',
  'writer.c',
)
