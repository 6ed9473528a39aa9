/* Brings streams into a pipeline, with their edits made. It reads each file once, however many of
 * its streams are wanted and however often, and once more for each part of a performer. */
#pragma once

#include "common/pipeline.h"
#include "input/source.h"

#include <stdatomic.h>

typedef struct {
  CliPipeline *pipeline;
  atomic_bool has_delivered; /* a frame, sound or sample has come through the edits */

  /* Private. */
  GPtrArray *inputs;
  GHashTable *tees; /* by stream */
} CliFeed;

typedef enum {
  CLI_TAP_STORED,  /* as it is stored, unless its edit needs it decoded */
  CLI_TAP_DECODED, /* raw frames, or PCM with silence from time 0 on and in its holes */
  CLI_TAP_ALONE, /* decoded, from a reader of its own, for a mixer whose inputs wait for each other
                  */
} CliTap;

/* @pipeline owns the feed, and the sources must outlive it. */
CliFeed *cli_feed_new (CliPipeline *pipeline);

/* Returns an element to which one more branch can be linked. Branches that are not alone share a
 * thread, so none may wait for another. */
GstElement *cli_feed_tap (CliFeed *feed, CliStream *stream, CliTap how);

/* How much of its files has been read, from 0 to 1. */
double cli_feed_get_progress (const CliFeed *feed);
