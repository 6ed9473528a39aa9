lib_sources += files(
  'check.c',
  'editor.c',
  'joiner.c',
  'recording.c',
  'scene.c',
  'splitter.c',
  'state.c',
  'steps.c',
  'tables.c',
  'unity-objects.c',
  'unity.c',
)
