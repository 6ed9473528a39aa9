lib_sources += files(
  'bind-pose.c',
  'face.c',
  'file.c',
  'stance.c',
)
