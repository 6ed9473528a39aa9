lib_sources += files(
  'document.c',
  'flatten.c',
  'key-times.c',
  'stand-in.c',
  'stream.c',
  'writer.c',
)
