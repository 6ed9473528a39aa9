/* A take as something to watch and hear. Each returns its last element. */
#pragma once

#include "take/feed.h"

/* Raw video of one or more animation streams, side by side. A @rate of 0 gives 30 a second. */
GstElement *cli_picture_add (CliFeed *feed, const GPtrArray *animation, PlugRate rate);

/* One or more audio streams, mixed. */
GstElement *cli_sound_add (CliFeed *feed, const GPtrArray *voices);
