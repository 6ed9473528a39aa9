lib_sources += files(
  'list.c',
  'rows.c',
  'writer.c',
)
