subdir('net')
subdir('sync')
