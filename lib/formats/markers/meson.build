lib_sources += files(
  'emit.c',
  'motive.c',
  'reader.c',
  'section.c',
  'survey.c',
  'table.c',
  'times.c',
  'trc.c',
  'variant.c',
  'vicon.c',
  'writer.c',
)
