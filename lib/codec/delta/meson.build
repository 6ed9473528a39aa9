lib_sources += files(
  'coder.c',
  'decoder.c',
  'encoder.c',
  'grid.c',
  'history.c',
  'kinematics.c',
  'packet.c',
  'quantiser.c',
  'scalar.c',
)
