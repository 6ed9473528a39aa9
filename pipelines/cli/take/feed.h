/* Brings streams into a pipeline, with their edits made. It reads each file once, however many of
 * its streams are wanted and however often. */
#pragma once

#include "common/pipeline.h"
#include "take/source.h"

typedef struct _CliFeed CliFeed;

/* @pipeline owns the feed, and the sources must outlive it. */
CliFeed *cli_feed_new (CliPipeline *pipeline);

/* A feed that reads files on its own, for a branch that has to wait for others. It counts towards
 * the progress of @feed. */
CliFeed *cli_feed_new_beside (CliFeed *feed);

CliPipeline *cli_feed_get_pipeline (const CliFeed *feed);

/* Returns an element to which one more branch can be linked. It gives @stream as it is stored,
 * unless its edit needs it decoded. Branches share a thread, so none may wait for another. */
GstElement *cli_feed_tap (CliFeed *feed, CliStream *stream);

/* The same, always as raw frames or PCM. PCM has silence from time 0 on and in its holes. */
GstElement *cli_feed_tap_decoded (CliFeed *feed, CliStream *stream);

/* How much of its files has been read, from 0 to 1. */
double cli_feed_get_progress (const CliFeed *feed);

/* Whether any frame, sound or sample has come through the edits. */
gboolean cli_feed_has_delivered (const CliFeed *feed);
