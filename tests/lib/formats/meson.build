format_test_files = files('files.c')

lib_tests += {
  'formats-bvh': files('bvh.c') + format_test_files,
  'formats-csv-reader': files('csv-reader.c') + format_test_files,
  'formats-csv-writer': files('csv-writer.c') + format_test_files,
  'formats-euler': files('euler.c'),
  'formats-number': files('number.c'),
  'formats-tables': files('tables.c') + format_test_files,
  'formats-text': files('text.c'),
}

subdir('json')
subdir('gltf')
