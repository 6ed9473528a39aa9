lib_sources += files(
  'bone-overrides.c',
  'format.c',
  'frame-store.c',
  'item-reader.c',
  'length-unit.c',
  'notes.c',
  'number.c',
  'open.c',
  'options.c',
  'parsed-source.c',
  'plm-source.c',
  'rate.c',
  'reader.c',
  'source.c',
  'text.c',
  'unread.c',
  'writer.c',
)

subdir('audio')
subdir('wav')
subdir('bvh')
subdir('csv')
subdir('markers')
subdir('json')
subdir('gltf')
subdir('fbx')
