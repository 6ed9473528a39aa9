lib_sources += files(
  'anchors.c',
  'channels.c',
  'euler-batch.c',
  'euler.c',
  'format.c',
  'guess.c',
  'hierarchy.c',
  'poser.c',
  'reader.c',
  'rebase.c',
  'row-printer.c',
  'skeleton.c',
  'stream.c',
  'writer.c',
)
dsp_sources += files('euler-dsp.c')
