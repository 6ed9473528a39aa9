#pragma once

#include "plm/file.h"

#include <plug/take.h>

struct _PlugTake {
  PlugPlmFile *file;
  PlugHeader **headers; /* by stream: the union, or NULL if it is not animation */
  char *name;           /* of the file, for messages; or NULL */
};

/* Puts the name of the file ahead of the message. */
void plug_take_prefix_error (const PlugTake *take, GError **error);
