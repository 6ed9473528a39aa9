lib_sources += files(
  'clip.c',
  'difference.c',
  'frame.c',
  'header-seal.c',
  'header-wire.c',
  'header.c',
  'pose.c',
  'remap.c',
  'space.c',
)
