/* A take as something to watch and hear. Each returns its last element. */
#pragma once

#include "input/feed.h"

#define CLI_PICTURE_RATE ((PlugRate){ 30, 1 })

/* Raw video of one or more animation streams, side by side. A @rate of 0 gives CLI_PICTURE_RATE. */
GstElement *cli_picture_add (CliFeed *feed, const GPtrArray *animation, PlugRate rate);

/* One or more audio streams, mixed. */
GstElement *cli_sound_add (CliFeed *feed, const GPtrArray *voices);
