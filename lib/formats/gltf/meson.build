lib_sources += files(
  'accessor.c',
  'asset.c',
  'bind-pose.c',
  'character-face.c',
  'character-file.c',
  'document.c',
  'flatten.c',
  'key-times.c',
  'nodes.c',
  'stance.c',
  'stand-in.c',
  'stream.c',
  'uri.c',
  'vrm.c',
  'writer.c',
)

subdir('read')
