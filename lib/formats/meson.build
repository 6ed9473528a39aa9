lib_sources += files(
  'bone-overrides.c',
  'digits.c',
  'format.c',
  'frame-store.c',
  'guesses.c',
  'item-reader.c',
  'length-unit.c',
  'notes.c',
  'number.c',
  'open.c',
  'options.c',
  'original.c',
  'parsed-source.c',
  'plm-source.c',
  'rate.c',
  'reader.c',
  'source.c',
  'text.c',
  'trace.c',
  'unread.c',
  'writer.c',
)
dsp_sources += files('number-dsp.c')

subdir('audio')
subdir('wav')
subdir('bvh')
subdir('csv')
subdir('markers')
subdir('json')
subdir('gltf')
subdir('fbx')
