/* The pipeline of `plug record`:
 *
 *   plugroomsrc ─ plugaudiosync ─ plugdec ─ plugcurvefit ─┐
 *   microphone ──┘             └─ audio coder ────────────┴ plumemux ─ file
 *
 * Only a failure to write ends it early. Whatever else fails is reported, and the rest goes on.
 */
#pragma once

#include "common/options.h"
#include "common/outfile.h"
#include "live/endpoint.h"
#include "live/microphone.h"
#include "live/track.h"

typedef struct {
  char *stream; /* or NULL for all */
  gint64 amount;
  atomic_bool is_used;
} CliLiveOffset;

/* What the monitor has last read of a sender. */
typedef struct {
  gboolean is_announced;
  gboolean shows_loss; /* its protocol numbers its frames, or keeps a steady rate */
  char *unstored;      /* what it sent that has no place in a take, or NULL */
  guint64 n_frames, n_lost, n_unchecked;
  double rate;
  GstClockTime period_start;
  guint64 n_frames_before_period;
} CliSenderStats;

/* A sender's motion or voice. */
typedef struct {
  GstElement *room;
  guint player_id;
  gboolean is_voice;
  char *name;              /* as it calls itself */
  const char *stored_name; /* with "#2" for the second of that name */
  CliTrack *track;
  CliSenderStats stats;
} CliSenderStream;

typedef struct {
  CliPipeline *pipeline;
  GPtrArray *rooms;          /* of plugroomsrc */
  CliMicrophone *microphone; /* or NULL */
  CliTrack *audio;           /* the microphone's */
  CliTrackSet tracks;
  CliSenderStream **senders; /* oldest first; those below @n_senders can be read with no lock */
  _Atomic guint n_senders;
  _Atomic guint64 size;             /* of the file so far */
  _Atomic guint64 n_without_stream; /* frames of senders that came when the file was full */
  _Atomic guint64 n_abandoned;      /* those of senders that had no stream yet when time ran out */
  GstClockTime lead;                /* added to all times, so that no offset makes one negative */
  GstClockTime length;              /* of the take, once it is finishing */
  gboolean is_disk_slow;
  gboolean has_given_up; /* the file was finished before every stream had ended */

  /* Private. */
  CliCoding coding;
  GArray *offsets;
  GMutex lock; /* for adding a sender */
  GHashTable *stored_names;
  GstPad *file_pad;
  guint n_ticks_writing;
  guint n_rooms_ended;
  guint n_ticks_waited; /* in this state; when hurrying, since a track last moved */
  gboolean has_explained_wait;
} CliRecorder;

/* Keeps a reference to @offsets, of CliLiveOffset. @duration may be GST_CLOCK_TIME_NONE. */
CliRecorder *cli_recorder_new (const CliCoding *coding, GArray *offsets, GstClockTime duration);

/* If it has given up on a stream, the recorder is left to the end of the process. */
void cli_recorder_free (CliRecorder *recorder);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (CliRecorder, cli_recorder_free)

/* Binds the port at once. @key and @hosts, between commas, limit who can send, unless NULL. */
gboolean cli_recorder_listen (CliRecorder *recorder, const CliEndpoint *endpoint, const char *key,
    const char *hosts, GError **error);

/* Takes @microphone. */
void cli_recorder_set_microphone (CliRecorder *recorder, CliMicrophone *microphone);

/* @file must outlive the recorder. It is overwritten only once the rest has started. */
gboolean cli_recorder_start (CliRecorder *recorder, CliOutfile *file, GError **error);

/* NULL if it has no stream. */
CliSenderStream *cli_recorder_find_sender (
    CliRecorder *recorder, GstElement *room, guint player_id, gboolean is_voice);

/* The time since the start. */
GstClockTime cli_recorder_get_time (const CliRecorder *recorder);

/* Call this a few times a second while the pipeline runs. It ends the file after a signal, or when
 * the duration has passed. */
void cli_recorder_tick (CliRecorder *recorder);

/* TRUE if @message has been dealt with. That includes errors that the recording can go on after. */
gboolean cli_recorder_handle (CliRecorder *recorder, GstMessage *message);
