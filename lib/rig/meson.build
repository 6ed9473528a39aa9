lib_sources += files(
  'bone-map.c',
  'bones.c',
  'expression.c',
  'face.c',
  'humanoid.c',
  'patterns/drift.c',
  'patterns/pattern.c',
  'patterns/talk.c',
  'patterns/walk.c',
  'presets.c',
  'roles.c',
)
