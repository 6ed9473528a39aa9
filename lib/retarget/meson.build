lib_sources += files(
  'character.c',
  'face-rig.c',
)
