/* A file can hold its animation as a scene: PLUME's Frames, in place of Plug's packets. The
 * container does not look inside a Frame. It calls these hooks, which lib/plume provides. */
#pragma once

#include "plm/sample.h"
#include "stream/packet.h"

/* What lies between two Frames. */
typedef enum {
  PLUG_PLM_BREAK_NONE,
  PLUG_PLM_BREAK_SKIP, /* a skip in time, which may be only a pause */
  PLUG_PLM_BREAK_LOSS, /* lost records, which may have been Frames */
} PlugPlmBreak;

/* Turns Frames into a stream of raw frames. @state is what `create` returned. */
typedef struct {
  /* If @scanned is not NULL, it is a state that has seen the whole file. The new one then knows
   * every object from the start, and so never changes its setup. */
  gpointer (*create) (gconstpointer scanned);
  void (*free) (gpointer state);
  /* Whether @frame shows that it was not written as the first of its file. */
  gboolean (*needs_history) (const PlugPlmSample *frame);
  /* Applies @frame, which has @before between it and the last. Unless @rest is NULL, it gets a
   * `plug.SceneFrame` sample with all that a raw frame cannot hold. */
  gboolean (*apply) (gpointer state, const PlugPlmSample *frame, PlugPlmBreak before, GBytes **rest,
      GError **error);
  /* TRUE after a loss, while no pose is known but a later Frame will repeat them. */
  gboolean (*is_waiting) (gconstpointer state);
  /* The setup, which belongs to @state, and then the raw frame, after the Frames so far. */
  PlugSetup *(*get_setup) (gpointer state, GError **error);
  GBytes *(*dup_frame) (gconstpointer state);
} PlugPlmSceneDecoder;

/* What a writer shares with its scene encoder. */
typedef struct {
  guint n_tracks[PLUG_STREAM_N_KINDS];
  GQueue records;  /* of GBytes, which the writer stores after each call of a hook */
  GQueue warnings; /* of strings */
} PlugPlmSceneOutput;

/* Turns raw frames into Frames. It sees the samples too, to keep Frames in order among them. */
typedef struct {
  gpointer (*create) (PlugPlmSceneOutput *output);
  void (*free) (gpointer state);
  /* Called with the first setup of every stream, audio included. */
  void (*begin_stream) (gpointer state, const PlugSetup *setup);
  /* Takes @frame, a raw frame or a gap. @stream is any pointer that tells the streams apart. */
  void (*add_frame) (gpointer state, gconstpointer stream, PlugPacket *frame);
  /* @sample is @record, parsed. */
  gboolean (*add_sample) (
      gpointer state, const PlugPlmSample *sample, GBytes *record, GError **error);
  /* Outputs what is complete, or with @is_end all that it holds. */
  void (*flush) (gpointer state, gboolean is_end);
} PlugPlmSceneEncoder;

/* Whether a scene decoder made @header. */
static inline gboolean
plug_plm_header_is_scene (const PlugHeader *header)
{
  return plug_header_get_metadata (header, PLUG_PLM_SCENE_KEY) != NULL;
}
