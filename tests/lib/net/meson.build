foreach name : ['avatar', 'datagram', 'receiver', 'senders']
  lib_tests += {'net-' + name: files(name + '.c', 'network.c')}
endforeach

subdir('trackers')
