lib_sources += files(
  'document.c',
  'stand-in.c',
  'stream.c',
  'writer.c',
)
