lib_sources += files(
  'content.c',
  'cutter.c',
  'file.c',
  'input.c',
  'original.c',
  'packer.c',
  'piece.c',
  'sequence.c',
  'unpacker.c',
)
