/* The pipeline of `plug record`:
 *
 *   plugroomsrc ─ plugaudiosync ─ plugdec ─ plugcurvefit ─┐
 *   microphone ──┘             └─ audio coder ────────────┴ plumemux ─ file
 *
 * Only a failure to write ends it early. Whatever else fails is reported, and the rest goes on.
 */
#pragma once

#include "common/options.h"
#include "common/pipeline.h"
#include "live/endpoint.h"

#include <stdatomic.h>

typedef struct {
  char *stream; /* or NULL for all */
  gint64 amount;
  atomic_bool is_used;
} CliLiveOffset;

typedef struct {
  CliPipeline *pipeline;
  GPtrArray *rooms;       /* of plugroomsrc */
  GstElement *microphone; /* or NULL */
  gboolean microphone_has_failed;
  GstElement *sync;
  _Atomic guint64 size; /* of the file so far */
  GstClockTime length;  /* of the take, once it is finishing */

  /* Private. */
  const CliCoding *coding;
  GArray *offsets;
  GstClockTime lead; /* by which all is delayed, so that no offset moves a frame ahead of 0 */
  GstClockTime end;
  GstElement *muxer;
  GstElement *sink;
  atomic_uint n_open_streams;
  atomic_uint n_remote_streams;
  gint64 finish_by; /* in monotonic time; 0 while recording */
  gboolean is_closing;
} CliRecorder;

/* @coding and @offsets, of CliLiveOffset, must outlive it. @duration may be GST_CLOCK_TIME_NONE. */
CliRecorder *cli_recorder_new (const CliCoding *coding, GArray *offsets, GstClockTime duration);
void cli_recorder_free (CliRecorder *recorder);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (CliRecorder, cli_recorder_free)

/* Binds the port at once. */
gboolean cli_recorder_listen (CliRecorder *recorder, const CliEndpoint *endpoint, GError **error);

/* Takes @microphone, which messages call @label. */
void cli_recorder_set_microphone (CliRecorder *recorder, GstElement *microphone, const char *label);

/* A file that is there already is left alone unless all else has started. */
gboolean cli_recorder_start (
    CliRecorder *recorder, const char *path, gboolean may_replace, GError **error);

/* The time since the start. */
GstClockTime cli_recorder_get_time (const CliRecorder *recorder);

/* Call this a few times a second while the pipeline runs. It ends the file after a signal, or when
 * the duration has passed. */
void cli_recorder_tick (CliRecorder *recorder);

/* TRUE if @message is an error that the recording can go on after, and has been reported. */
gboolean cli_recorder_excuse (CliRecorder *recorder, GstMessage *message);
