lib_sources += files(
  'character.c',
  'face-driver.c',
  'face-reader.c',
  'face-rig.c',
)
