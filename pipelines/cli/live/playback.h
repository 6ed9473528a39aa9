/* Playing a take in real time, with the keyboard in control. */
#pragma once

#include "input/feed.h"
#include "live/loop.h"

/* @stream as raw frames or PCM, in a thread of its own. */
GstElement *cli_playback_tap (CliPipeline *pipeline, CliFeed *feed, CliStream *stream);

/* Plays to the end, showing the position. In the terminal or a window, space pauses, the arrows
 * seek and q stops. @loop may be NULL. */
gboolean cli_playback_run (CliPipeline *pipeline, CliLoop *loop, GError **error);
