lib_sources += files(
  'damage-mp3.c',
  'damage.c',
  'delay-matroska.c',
  'delay-mp3.c',
  'delay-mp4.c',
  'delay-read.c',
  'encoder-delay.c',
  'flac-layout.c',
)
