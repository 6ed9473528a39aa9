#include "subjects.h"

#include "gstplugstream.h"

#define SOURCE "plugtestsrc name=source ! "
/* It slows things down, so that events meet an element at work. */
#define WATCH "identity name=watch sleep-time=200 "
#define FILE_SOURCE "filesrc name=source blocksize=1000 ! "
#define SOUND "audiotestsrc name=source ! audio/x-raw,format=S16LE,rate=48000 ! "
#define TAKE "plugtestsrc num-buffers=90 ! "
#define SHORT_TAKE "plugtestsrc num-buffers=9 ! "
#define EXACT SHORT_TAKE "plugbvhenc ! plugbvhdec exact=true ! plumemux"
#define CURVES "plugcurvefit chunk-duration=100000000 "
#define SENDER \
  SOURCE GST_PLUG_RAW ",framerate=200/1 ! plugudpsink name=sender host=127.0.0.1 async=false "
/* No element writes a marker table, so here is one of 90 frames. */
/* clang-format off */
#define ROW(frame) frame ",0,1,2,3\n"
#define ROWS(tens) ROW (tens "0") ROW (tens "1") ROW (tens "2") ROW (tens "3") ROW (tens "4") \
  ROW (tens "5") ROW (tens "6") ROW (tens "7") ROW (tens "8") ROW (tens "9")
#define MARKERS "Trajectories\n30\n,,Heel\n" \
  "Frame,Sub Frame,X,Y,Z\n,,m,m,m\n" ROWS ("1") ROWS ("2") ROWS ("3") ROWS ("4") ROWS ("5") \
  ROWS ("6") ROWS ("7") ROWS ("8") ROWS ("9")
/* Nor does one write FBX. */
#define FBX "FBXHeaderExtension: { FBXVersion: 7400 } Objects: { Model: 1, \"Box\" " \
  "AnimationStack: 2 AnimationLayer: 3 AnimationCurveNode: 4 AnimationCurve: 5 { " \
  "KeyTime: *2 { a: 0, 137018935400 } KeyValueFloat: *2 { a: 0, 90 } } } Connections: { " \
  "C: OO, 3, 2 C: OO, 4, 3 C: OP, 4, 1, \"Lcl Rotation\" C: OP, 5, 4, \"d|X\" }"
/* clang-format on */
#define LOOPBACK "name=it address=127.0.0.1 port=0 latency=0 drop-late=false "

const Subject subjects[] = {
  { .element = "plugtestsrc", .pipeline = SOURCE WATCH },
  { .element = "plugselect", .pipeline = SOURCE "plugselect name=it select=Head,Jaw* ! " WATCH },
  { .element = "plugrate", .pipeline = SOURCE "plugrate name=it transition-speed=9 ! " WATCH },
  { .element = "plugretarget",
      .pipeline = "plugtestsrc name=source is-live=true ! plugretarget name=it ! " WATCH },
  { .element = "plugmerge",
      .pipeline = "plugtestsrc pattern=objects ! it. " SOURCE "plugmerge name=it ! " WATCH },
  { .element = "plugtrim", .pipeline = SOURCE "plugtrim name=it start=50000000 ! " WATCH },
  { .element = "plugtrim", .pipeline = SOURCE CURVES "! plugtrim name=it start=50000000 ! " WATCH },
  { .element = "plugtrim",
      .pipeline = SOURCE "plugdelta ! plugtrim name=it start=150000000 ! " WATCH },
  { .element = "plugrender",
      .pipeline = SOURCE "plugrender name=it ! video/x-raw,width=32 ! " WATCH },
  { .element = "plugrenderbin",
      .pipeline = SOURCE CURVES "! plugrenderbin name=it ! video/x-raw,width=32 ! " WATCH },
  { .element = "plugcurvefit", .pipeline = SOURCE CURVES "name=it ! " WATCH },
  { .element = "plugdec", .pipeline = SOURCE CURVES "! plugdec name=it ! " WATCH },
  { .element = "plugaudiosync",
      .pipeline = "audiotestsrc ! plugaudiosync name=it ! fakesink sync=false async=false " SOURCE
                  "it.sink_0 it.src_0 ! " WATCH },
  { .element = "plugaudiofill",
      .pipeline = SOUND "plugaudiofill name=it ! " WATCH,
      .traits = IS_FOR_AUDIO },
  { .element = "plugaudiotranscode",
      .pipeline = SOUND "plugaudiotranscode name=it codec=opus ! " WATCH,
      .traits = IS_FOR_AUDIO },
  { .element = "plugwavenc",
      .pipeline = SOUND WATCH "! plugwavenc name=it",
      .traits = IS_FOR_AUDIO },
  { .element = "plugwavsrc",
      .pipeline = "plugwavsrc name=source ! " WATCH,
      .traits = NEEDS_DATA,
      .writer = "audiotestsrc num-buffers=90 ! plugwavenc" },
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
  { .element = "plugmarkersdec",
      .pipeline = FILE_SOURCE "plugmarkersdec name=it ! " WATCH,
      .traits = NEEDS_DATA | HAS_NO_WRITER,
      .writer = MARKERS },
  { .element = "plugjsonenc",
      .pipeline = SOURCE WATCH "! plugjsonenc name=it form=curves",
      .traits = HAS_ONE_HEADER },
  { .element = "plugjsondec",
      .pipeline = FILE_SOURCE "plugjsondec name=it ! " WATCH,
      .traits = NEEDS_DATA,
      .writer = TAKE "plugjsonenc" },
  { .element = "pluggltfenc", .pipeline = SOURCE WATCH "! pluggltfenc name=it" },
  { .element = "pluggltfdec",
      .pipeline = FILE_SOURCE "pluggltfdec name=it ! " WATCH,
      .traits = NEEDS_DATA,
      .writer = TAKE "pluggltfenc" },
#ifdef ASSIMP_LIBRARY
  { .element = "plugfbxdec",
      .pipeline = FILE_SOURCE "plugfbxdec name=it ! " WATCH,
      .traits = NEEDS_DATA | HAS_NO_WRITER,
      .writer = FBX },
#endif
  { .element = "plugvrmaenc",
      .pipeline = SOURCE WATCH "! plugvrmaenc name=it",
      .traits = NEEDS_DATA },
  { .element = "plumemux", .pipeline = SOURCE WATCH "! plumemux name=it" },
  { .element = "plumemux",
      .pipeline = "audiotestsrc ! it.audio_0 " SOURCE CURVES "! " WATCH "! plumemux name=it" },
  { .element = "plumedemux",
      .pipeline = FILE_SOURCE "plumedemux name=it ! " WATCH,
      .traits = NEEDS_DATA,
      .writer = TAKE "plumemux" },
  { .element = "plumedemux",
      .pipeline = FILE_SOURCE "queue ! plumedemux name=it ! " WATCH,
      .traits = NEEDS_DATA,
      .writer = TAKE "plumemux" },
  { .element = "plugbvhdec",
      .pipeline = FILE_SOURCE "plugbvhdec name=it exact=true ! " WATCH "! plumemux",
      .traits = NEEDS_DATA | REFUSES_SEEKS,
      .writer = SHORT_TAKE "plugbvhenc" },
  { .element = "plugcsvdec",
      .pipeline = FILE_SOURCE "queue ! plugcsvdec name=it exact=true ! " WATCH "! plumemux",
      .traits = NEEDS_DATA | REFUSES_SEEKS,
      .writer = SHORT_TAKE "plugcsvenc" },
  { .element = "plugwavsrc",
      .pipeline = "plugwavsrc name=source exact=true ! " WATCH,
      .traits = NEEDS_DATA | REFUSES_SEEKS,
      .writer = "audiotestsrc num-buffers=3 ! plugwavenc" },
  { .element = "plumedemux",
      .pipeline = FILE_SOURCE "plumedemux name=it exact=true ! " WATCH,
      .traits = NEEDS_DATA | REFUSES_SEEKS,
      .writer = EXACT },
  { .element = "plumedemux",
      .pipeline = FILE_SOURCE "queue ! plumedemux name=it exact=true ! " WATCH,
      .traits = NEEDS_DATA | REFUSES_SEEKS,
      .writer = EXACT },
  { .element = "plugdelta", .pipeline = SOURCE "plugdelta name=it ! " WATCH },
  { .element = "plugdec", .pipeline = SOURCE "plugdelta ! plugdec name=it ! " WATCH },
  { .element = "plugudpsink",
      .pipeline = SOURCE WATCH "! plugudpsink name=it host=127.0.0.1 sync=false async=false" },
  { .element = "plugudpsrc",
      .pipeline = SENDER "plugudpsrc " LOOPBACK "! " WATCH,
      .traits = LISTENS },
  { .element = "plugroomsrc",
      .pipeline = SENDER "plugroomsrc " LOOPBACK "! " WATCH,
      .traits = LISTENS | WAITS_FOR_SENDER },
};

const int n_subjects = G_N_ELEMENTS (subjects);
