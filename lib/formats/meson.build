lib_sources += files(
  'clock.c',
  'number.c',
  'rate.c',
  'reader.c',
  'text.c',
  'writer.c',
)

subdir('bvh')
subdir('csv')
subdir('tables')
subdir('keys')
subdir('json')
subdir('gltf')
