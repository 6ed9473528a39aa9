foreach name : ['base', 'clip', 'header', 'patterns', 'pose', 'remap', 'resample', 'select']
  lib_tests += {'model-' + name: files(name + '.c', 'fixtures.c')}
endforeach
