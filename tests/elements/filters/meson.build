foreach name : ['plugrate', 'plugselect', 'plugtestsrc']
  element_tests += {name: files(name + '.c', 'streams.c')}
endforeach
