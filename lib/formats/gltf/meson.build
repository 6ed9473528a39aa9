lib_sources += files(
  'document.c',
  'flatten.c',
  'stand-in.c',
  'stream.c',
  'writer.c',
)
