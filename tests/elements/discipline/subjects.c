#include "subjects.h"

#define SOURCE "plugtestsrc name=source ! "
/* It slows things down, so that events meet an element at work. */
#define WATCH "identity name=watch sleep-time=200 "
#define FILE_SOURCE "filesrc name=source blocksize=1000 ! "
#define TAKE "plugtestsrc num-buffers=90 ! "
#define CURVES "plugcurvefit chunk-duration=100000000 "
#define SENDER SOURCE "plugudpsink name=sender host=127.0.0.1 sync=false async=false "

const Subject subjects[] = {
  { .element = "plugtestsrc", .pipeline = SOURCE WATCH },
  { .element = "plugselect", .pipeline = SOURCE "plugselect name=it select=Head,Jaw* ! " WATCH },
  { .element = "plugrate", .pipeline = SOURCE "plugrate name=it transition-speed=9 ! " WATCH },
  { .element = "plugrender",
      .pipeline = SOURCE "plugrender name=it ! video/x-raw,width=32 ! " WATCH },
  { .element = "plugcurvefit", .pipeline = SOURCE CURVES "name=it ! " WATCH },
  { .element = "plugdec", .pipeline = SOURCE CURVES "! plugdec name=it ! " WATCH },
  { .element = "plugaudiosync",
      .pipeline = "audiotestsrc ! plugaudiosync name=it ! fakesink sync=false async=false " SOURCE
                  "it.sink_0 it.src_0 ! " WATCH },
  { .element = "plugbvhenc",
      .pipeline = SOURCE WATCH "! plugbvhenc name=it",
      .traits = HAS_ONE_HEADER | NEEDS_DATA },
  { .element = "plugcsvenc",
      .pipeline = SOURCE WATCH "! plugcsvenc name=it",
      .traits = HAS_ONE_HEADER | NEEDS_DATA },
  { .element = "plugbvhdec",
      .pipeline = FILE_SOURCE "plugbvhdec name=it ! " WATCH,
      .traits = NEEDS_DATA,
      .writer = TAKE "plugbvhenc" },
  { .element = "plugcsvdec",
      .pipeline = FILE_SOURCE "plugcsvdec name=it ! " WATCH,
      .traits = NEEDS_DATA,
      .writer = TAKE "plugcsvenc" },
  { .element = "plugjsonenc",
      .pipeline = SOURCE WATCH "! plugjsonenc name=it form=curves",
      .traits = HAS_ONE_HEADER },
  { .element = "plugjsondec",
      .pipeline = FILE_SOURCE "plugjsondec name=it ! " WATCH,
      .traits = NEEDS_DATA,
      .writer = TAKE "plugjsonenc" },
  { .element = "pluggltfenc", .pipeline = SOURCE WATCH "! pluggltfenc name=it" },
};

const int n_subjects = G_N_ELEMENTS (subjects);
