# Each folder adds {'name': files(...)}, which becomes one program.
element_tests = {}

subdir('codec')
subdir('container')
subdir('formats')
subdir('filters')
subdir('net')
subdir('sync')
subdir('render')
subdir('discipline')

# libgstcheck holds its own copy of Check. Linking the system's as well makes it run no tests.
element_test_deps = [plugin_common_dep, plugin_deps, gst_check_dep]
element_test_main = static_library('element-test-main', 'main.c', dependencies: element_test_deps)

foreach name, sources : element_tests
  program = executable(name, sources,
    link_with: element_test_main,
    dependencies: element_test_deps,
  )
  test(name, program, suite: 'elements', env: test_env, depends: plugin, timeout: 300)
endforeach
