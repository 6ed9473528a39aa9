lib_sources += files(
  'cells.c',
  'columns.c',
  'heading.c',
  'reader.c',
  'rows.c',
  'times.c',
  'writer.c',
)
