lib_sources += files(
  'number.c',
  'reader.c',
  'text.c',
)

subdir('json')
subdir('gltf')
