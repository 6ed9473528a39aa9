lib_sources += files(
  'decoder.c',
  'encoder.c',
  'grid.c',
  'packet.c',
  'quantiser.c',
  'rig.c',
  'window.c',
)
