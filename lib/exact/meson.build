lib_sources += files(
  'content.c',
  'copy.c',
  'cutter.c',
  'file.c',
  'input.c',
  'original.c',
  'packer.c',
  'piece.c',
  'pipe.c',
  'sequence.c',
  'texts.c',
  'unpacker.c',
)
