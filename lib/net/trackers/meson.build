lib_sources += files(
  'livelink.c',
  'osc.c',
  'vmc-channels.c',
  'vmc-items.c',
  'vmc-origin.c',
  'vmc-reader.c',
  'vmc-writer.c',
  'vmc.c',
)
