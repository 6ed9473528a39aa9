/* Writing the streams that a marker table gave as such a table again. They have its names, rates,
 * axes and notes, but not the rest of its headings, so those are made anew.
 *
 * It is no PlugWriter, since these dialects cannot hold every stream. */
#pragma once

#include "formats/markers/variant.h"
#include "model/clip.h"

typedef struct {
  const char *name;
  const PlugHeader *header; /* which has a rate */
  PlugClip *clip;           /* all its frames and gaps. A gap's duration may be PLUG_NO_TIME. */
} PlugMarkerContent;

/* Returns a file with a section for each of @contents, a GArray of at least one PlugMarkerContent.
 * Some dialects state @file_name in their headings. */
GBytes *plug_marker_write (
    const PlugMarkerVariant *variant, const char *file_name, const GArray *contents);
