lib_tests += {}

subdir('json')
subdir('gltf')
