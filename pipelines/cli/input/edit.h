/* The changes that options make to one stream. edit-chain.h turns them into elements. */
#pragma once

#include "common/pipeline.h"
#include "formats/rate.h"
#include "model/header.h"

#define CLI_MAX_STEPS 32

typedef struct _CliEdit CliEdit;

/* An element that changes raw frames, with the property that takes an option's value. */
typedef struct {
  const char *element; /* consecutive steps that name the same element share one */
  const char *property;
  gboolean is_per_frame;   /* it needs no earlier frames, so reading may skip ahead to a cut */
  gboolean precedes_merge; /* of a performer, it edits the body and the face, and not the result */

  /* Optional. Adds the elements, in place of @element, and returns the last. */
  GstElement *(*append) (CliPipeline *pipeline, GstElement *tail, const CliEdit *edit);
  /* Optional. Frames are delayed by this much ahead of the filters, and moved back after them. */
  gint64 (*get_delay) (const CliEdit *edit);
} CliFilter;

typedef struct {
  const char *option; /* as "rate" */
  const char *value;  /* in its normalised spelling */
  const CliFilter *filter;
  gboolean is_idle; /* it would change nothing, and is skipped so that the stream can be copied */
} CliStep;

/* What is done to a stream, in this order. It owns no memory, so it can be copied. */
struct _CliEdit {
  gint64 shift;       /* nanoseconds */
  gint64 clock_shift; /* the part of @shift that lines inputs up, and changes no frame's timecode */
  CliStep steps[CLI_MAX_STEPS];
  guint n_steps;

  /* For samples: the edit of the poses that their SceneFrames have to match, or NULL. */
  const CliEdit *scene;
  PlugHeader *scene_header;
  gboolean drops_scene_frames;

  GstClockTime start; /* this becomes time 0 */
  GstClockTime end;   /* or GST_CLOCK_TIME_NONE */
  gboolean cuts_opus; /* an output takes Opus, so it is cut without being decoded */
};

/* The step of that option, even if it is idle; or NULL. */
const CliStep *cli_edit_find (const CliEdit *edit, const char *option);

/* The value of that option, or NULL if it has no step or an idle one. */
const char *cli_edit_get (const CliEdit *edit, const char *option);

/* The rate that it resamples to, or 0/1. */
PlugRate cli_edit_get_rate (const CliEdit *edit);

gboolean cli_edit_cuts (const CliEdit *edit);

/* Whether it gives other frames than the source has. */
gboolean cli_edit_makes_frames (const CliEdit *edit);

gboolean cli_edit_is_empty (const CliEdit *edit);

/* What --select and --choose leave of @header, or NULL if they are in error. */
PlugHeader *cli_edit_dup_selected_header (const CliEdit *edit, PlugHeader *header);
