lib_sources += files(
  'anchors.c',
  'channels.c',
  'euler.c',
  'format.c',
  'guess.c',
  'hierarchy.c',
  'reader.c',
  'rebase.c',
  'skeleton.c',
  'stream.c',
  'writer.c',
)
