/* All that it takes to turn one frame of a rig into one of a character. It is learnt from sample
 * frames, and holds for as long as the rig's nodes stay the same. */
#pragma once

#include "retarget/head.h"
#include "retarget/options.h"
#include "retarget/report.h"
#include "retarget/stage.h"

typedef struct {
  PlugLayout *layout;
  PlugPerformer *performer; /* NULL if the stream has no body */

  /* Private. */
  const PlugRetargetOptions *options;
  PlugReportFunc report;
  gpointer user_data;
  PlugFigure *figure;
  PlugFoundBy found_by;
  PlugStage stage;
  PlugHeadState head;
  guint64 last_time;
  float *frame;
} PlugTransfer;

/* @samples are frames of @header. @options must outlive the result. */
PlugTransfer *plug_transfer_new (const PlugRetargetOptions *options, PlugHeader *header,
    const PlugClip *samples, PlugReportFunc report, gpointer user_data, GError **error);
void plug_transfer_free (PlugTransfer *transfer);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (PlugTransfer, plug_transfer_free)

/* For another header with the same nodes. */
gboolean plug_transfer_set_header (PlugTransfer *transfer, PlugHeader *header, GError **error);

/* Whether more samples could change what was guessed of the body. */
gboolean plug_transfer_is_unsure (const PlugTransfer *transfer);

/* Guesses again, from more @samples. The floor and the feet carry on as they were. */
gboolean plug_transfer_reconsider (PlugTransfer *transfer, const PlugClip *samples, GError **error);

/* Returns a frame of layout->output, which lasts until the next call. NULL, in or out, is a gap. */
const float *plug_transfer_convert (PlugTransfer *transfer, guint64 time, const float *values);
