#pragma once

#include "formats/source.h"

#include <plug/take.h>

struct _PlugTake {
  PlugSource *source; /* a .plm, or the file that an exact one stores */
  GArray *messages;
  char *name; /* of the file, for errors; or NULL */
};

/* Puts the name of the file ahead of the message. */
void plug_take_prefix_error (const PlugTake *take, GError **error);
