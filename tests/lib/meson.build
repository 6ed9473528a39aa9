# Each folder adds {'name': files(...)}, which becomes one program.
lib_tests = {}

subdir('dsp')
subdir('model')
subdir('retarget')
subdir('codec')
subdir('plm')
subdir('formats')
subdir('edit')
subdir('net')
subdir('sync')
subdir('take')

lib_test_main = static_library('lib-test-main', 'main.c', 'suite.c',
  dependencies: [plug_internal_dep, check_dep],
)

foreach name, sources : lib_tests
  program = executable(name, sources,
    link_with: lib_test_main,
    dependencies: [plug_internal_dep, check_dep],
  )
  test(name, program, suite: 'lib', env: test_env, timeout: 300)
endforeach
