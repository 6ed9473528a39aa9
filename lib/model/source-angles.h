/* The metadata that keeps a source's own Euler angles: see formats/bvh/anchors.h. It counts in the
 * source's rows, so whatever moves a stream in time has to move it too. */
#pragma once

#include "model/header.h"

/* The key of a PlugSourceRows. With "/" and a node's label it is the key of that node's anchors. */
#define PLUG_SOURCE_ANGLES "bvh.angles"

/* Row n of the source is at n * @rate_d / @rate_n seconds, less @trimmed nanoseconds. */
typedef struct {
  guint rate_n;
  guint rate_d;
  gint64 trimmed;
} PlugSourceRows;

gboolean plug_source_rows_parse (const PlugHeader *header, PlugSourceRows *rows);

/* Whether @key is one of these, which are of no use to a person or in another format. */
gboolean plug_source_angles_has_key (const char *key);

/* For a stream that leaves its timeline, as when it is sent live. Both headers are sealed. */
PlugHeader *plug_header_dup_without_angles (const PlugHeader *header);

/* The rest need a header that is not sealed. */

void plug_source_rows_store (PlugSourceRows rows, PlugHeader *header);

/* After @time is cut from the start of the take. */
void plug_source_angles_trim (PlugHeader *header, gint64 time);
