/* A form is one kind of file that a format's writer gives, as JSON has frames and curves. It says
 * all that a caller needs to choose streams for the file and to set the writer up. */
#pragma once

#include "model/header.h"

typedef enum {
  PLUG_FORM_FITS_KEYS = 1 << 0,     /* within the options `tolerance` and `distance-tolerance` */
  PLUG_FORM_FILLS_GAPS = 1 << 1,    /* it has a row for each frame that is missing */
  PLUG_FORM_KEEPS_CLOCK = 1 << 2,   /* timecodes, or the time reference of audio */
  PLUG_FORM_HOLDS_TABLE = 1 << 3,   /* of PLUME's samples, which the option `table` names */
  PLUG_FORM_ONLY_SUITABLE = 1 << 4, /* a stream that does not suit it cannot be written at all */
} PlugFormFlags;

typedef struct {
  const char *name; /* for `plug convert --to` */
  PlugFormFlags flags;
  const char *option; /* the writer's option that selects the form, or NULL */
  const char *value;
  /* Picks among several streams. NULL means that all suit it. */
  gboolean (*suits) (const PlugHeader *header);
} PlugForm;
