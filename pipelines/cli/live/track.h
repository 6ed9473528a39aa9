/* One stream of a recording, on its way from plugaudiosync through a coder to plumemux.
 *
 * While its sender is away, a track is only a pad of the muxer, and has no thread. The absence
 * becomes a gap when the sender comes back or the take ends.
 */
#pragma once

#include <gst/gst.h>
#include <stdatomic.h>

/* A recording goes through these in order, and may skip some. */
typedef enum {
  CLI_TAKE_RECORDING,
  CLI_TAKE_DRAINING, /* the sources have been sent EOS */
  CLI_TAKE_HURRYING, /* a flood's backlog is dropped, so that the file is finished in time */
  CLI_TAKE_CLOSING,  /* the muxer has been sent EOS, and no track is added */
  CLI_TAKE_SHUT_DOWN,
} CliTakeState;

/* What the tracks of a recording share. */
typedef struct {
  GstElement *bin;
  GstElement *sync;
  GstElement *muxer;
  GstClockTime end; /* at which all are cut, or GST_CLOCK_TIME_NONE */
  _Atomic CliTakeState state;
  atomic_bool has_moved;        /* set whenever a track takes a frame or ends */
  _Atomic guint64 backlog_size; /* bytes that have reached the coders since the stop */
} CliTrackSet;

/* The message that the set's bin is sent when a track has had its EOS. */
#define CLI_TRACK_ENDED "plug-track-ended"

typedef struct {
  GstPad *stored; /* the muxer's */
  _Atomic GstClockTime stored_end;
  _Atomic guint64 n_frames; /* of animation that the muxer has been given */
  _Atomic guint64 n_gaps;   /* between frames */
  _Atomic guint64 gap_time;
  _Atomic guint64 n_taken;     /* buffers that the coder was given, or that lay past the end */
  _Atomic guint64 n_coded;     /* frames that the coder was given */
  _Atomic guint64 n_abandoned; /* buffers dropped to finish the file in time */
  atomic_bool is_open;         /* it has a source, and has not had its EOS */
  gboolean was_stuck; /* it was still open when it was finished; under @stored's stream lock */

  /* Private. */
  CliTrackSet *set;
  GMutex lock;
  GCond ended;
  GstPad *input; /* plugaudiosync's */
  GstElement *coder;
  GstClockTime frame_end; /* of the last frame that the coder has been given */
  atomic_bool is_in_gap;
  atomic_bool was_away;
  guint n_while_finishing;
} CliTrack;

/* @name is that of a new pad of the muxer. */
CliTrack *cli_track_new (CliTrackSet *set, const char *name);
void cli_track_free (CliTrack *track);

/* Takes @coder, which is floating, and leads plugaudiosync's audio through it. */
void cli_track_attach_audio (CliTrack *track, GstElement *coder);

/* The same for a sender's @pad, whose times are moved by @offset. */
void cli_track_attach (CliTrack *track, GstPad *pad, GstElement *coder, gint64 offset);

/* Waits for the EOS that the sender's pad has pushed, and then frees the coder and its thread. */
void cli_track_detach (CliTrack *track);

/* Ends that wait, once the state is CLI_TAKE_SHUT_DOWN. */
void cli_track_wake (CliTrack *track);

/* Gives up whatever has not reached the muxer. If a sender's track is stuck or ended in silence, it
 * gets a gap up to @end. */
void cli_track_finish (CliTrack *track, GstClockTime end);
