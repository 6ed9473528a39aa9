lib_sources += files(
  'header-read.c',
  'header-write.c',
  'parser.c',
  'printer.c',
  'reader.c',
  'timing.c',
  'writer.c',
)
