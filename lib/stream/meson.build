lib_sources += files(
  'decoder.c',
  'encoding.c',
  'packet.c',
)
