lib_sources += files(
  'bones.c',
)

subdir('trackers')
