/* How to run each element of the plugin. */
#pragma once

#include "formats/fbx/assimp-config.h"

#include <glib.h>

typedef enum {
  /* It listens to the element named "sender". Both use the loopback interface alone. */
  LISTENS = 1 << 0,
  /* It has no source pad until there is data. */
  WAITS_FOR_SENDER = 1 << 1,
  /* In these cases the right answer may be an error of the element's own. */
  HAS_ONE_HEADER = 1 << 2,
  NEEDS_DATA = 1 << 3,
  CANNOT_START_OVER = 1 << 4,
  /* Its input has no header to change. */
  IS_FOR_AUDIO = 1 << 5,
  HAS_NO_WRITER = 1 << 6, /* `writer` is the file itself */
  REFUSES_SEEKS = 1 << 7,
} Traits;

/* In the pipelines, "it" is the element, "source" makes its input, and "watch" is an identity
 * through which data flows for as long as it runs. */
typedef struct {
  const char *element;
  const char *pipeline; /* all but the sink, if it needs one */
  Traits traits;
  const char *writer; /* for a reader: what makes its file, all but the sink */
} Subject;

extern const Subject subjects[];
extern const int n_subjects;
