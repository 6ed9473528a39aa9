lib_sources += files(
  'format.c',
  'header-read.c',
  'header-write.c',
  'origins.c',
  'parser.c',
  'parts.c',
  'printer.c',
  'reader.c',
  'records.c',
  'timing.c',
  'writer.c',
)
