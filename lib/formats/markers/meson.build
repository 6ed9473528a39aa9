lib_sources += files(
  'emit.c',
  'motive.c',
  'reader.c',
  'survey.c',
  'table.c',
  'times.c',
  'trc.c',
  'vicon.c',
)
