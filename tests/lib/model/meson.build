foreach name : ['base', 'clip', 'face', 'header', 'humanoid', 'names',
  'patterns', 'pose', 'remap', 'resample', 'select', 'timecode']
  lib_tests += {'model-' + name: files(name + '.c', 'fixtures.c')}
endforeach
