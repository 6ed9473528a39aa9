lib_sources += files(
  'contexts.c',
  'dictionary.c',
  'face-names.c',
  'followers.c',
  'header-codec.c',
  'model.c',
  'transcript.c',
)
