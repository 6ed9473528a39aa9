lib_sources += files(
  'accessor.c',
  'asset.c',
  'document.c',
  'flatten.c',
  'key-times.c',
  'nodes.c',
  'stand-in.c',
  'stream.c',
  'uri.c',
  'vrm.c',
  'writer.c',
)
