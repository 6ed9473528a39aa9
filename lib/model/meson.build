lib_sources += files(
  'clip.c',
  'difference.c',
  'frame.c',
  'header-seal.c',
  'header-wire.c',
  'header.c',
  'names.c',
  'pose.c',
  'remap.c',
  'resample.c',
  'space.c',
)
