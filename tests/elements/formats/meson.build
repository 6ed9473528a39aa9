element_tests += {'format-elements': files('formats.c')}
element_tests += {'pluggltfenc': files('gltfenc.c')}
