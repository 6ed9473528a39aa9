/* A branch is the elements between a take's streams and one output. This is what all share. */
#pragma once

#include "convert/plan.h"
#include "input/feed.h"

typedef struct {
  const CliPlan *plan;
  CliPipeline *pipeline;
  CliFeed *feed;
  guint n_threads;         /* for each codec; 0 for as many as there are cores */
  gboolean has_met_damage; /* in an input, once the pipeline has run */
} CliBuild;

/* Links an animation stream to the element that writes it, and notes what bound that gives. */
void cli_link_animation (const CliBuild *build, CliOutput *output, GstElement *tail,
    GstElement *writer, const char *pad_name);

/* These add the branch for a .plm (muxer.c), and for audio and video (media.c). A preview draws the
 * animation streams side by side, and mixes the audio. */
GstElement *cli_add_muxer (const CliBuild *build, CliOutput *output);
GstElement *cli_add_wav_encoder (const CliBuild *build, CliOutput *output);
GstElement *cli_add_audio_encoder (const CliBuild *build, CliOutput *output);
GstElement *cli_add_preview (const CliBuild *build, CliOutput *output);
