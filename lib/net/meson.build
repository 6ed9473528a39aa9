lib_sources += files(
  'avatar.c',
  'bones.c',
  'datagram.c',
  'intake.c',
  'intake-other.c',
  'intake-own.c',
  'item.c',
  'message.c',
  'newcomers.c',
  'opus.c',
  'pieces.c',
  'player.c',
  'playout.c',
  'protocols.c',
  'receiver.c',
  'sender.c',
  'sequence.c',
  'squeeze.c',
  'timeline.c',
)

lib_deps += dependency('zlib')

subdir('trackers')
