lib_sources += files(
  'coder.c',
  'decoder.c',
  'encoder.c',
  'grid.c',
  'packet.c',
  'quantiser.c',
  'rig.c',
  'window.c',
)
