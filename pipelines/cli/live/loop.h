/* `plug play --loop`: makes the branches of a pipeline endless.
 *
 * When every branch has reached the end of the take, all that is upstream goes back to the start.
 * Downstream sees no seek, only one stream whose time goes on, and a queue hides the wait. */
#pragma once

#include "common/pipeline.h"

typedef struct _CliLoop CliLoop;

/* @pipeline owns the result. */
CliLoop *cli_loop_new (CliPipeline *pipeline);

/* Repeats the raw frames, PCM or video from @tail. Returns @tail itself if @loop is NULL. */
GstElement *cli_loop_append (CliLoop *loop, GstElement *tail);

/* Must see the pipeline's messages, in the thread that seeks. TRUE if @message was for it. */
gboolean cli_loop_handle_message (CliLoop *loop, GstMessage *message);

/* The time in the take that the pipeline's @position stands for. */
gint64 cli_loop_get_take_time (CliLoop *loop, gint64 position);
