/* PLUME's PackedSample, the envelope of every record in a .plm file. */
#pragma once

#include "base/units.h"
#include "base/wire.h"

/* A frame and a SceneFrame belong together if they are within this many nanoseconds. Coding rounds
 * times, but by less than this, even if it is done several times. */
#define PLUG_PLM_JOIN_TOLERANCE 20000

/* The metadata key and the name of a header that was made from PLUME's Frames. */
#define PLUG_PLM_SCENE_KEY "plume.scene"
#define PLUG_PLM_SCENE_NAME "scene"

#define PLUG_PLM_TYPE_STREAM "plug.Stream"
#define PLUG_PLM_TYPE_PACKET "plug.Packet"
#define PLUG_PLM_TYPE_BATCH "plug.Batch"
#define PLUG_PLM_TYPE_SCENE_FRAME "plug.SceneFrame"
#define PLUG_PLM_TYPE_SCENE_GAP "plug.SceneGap"
#define PLUG_PLM_TYPE_ORIGINAL "plug.Original"
#define PLUG_PLM_TYPE_PIECE "plug.Piece"
#define PLUG_PLM_TYPE_FRAME "plume.sample.unity.Frame"
#define PLUG_PLM_TYPE_METADATA "plume.sample.RecordMetadata"
#define PLUG_PLM_TYPE_GRAPHICS "plume.sample.unity.settings.GraphicsSettings"

/* The cursors point into the bytes that were parsed. */
typedef struct {
  guint64 time;       /* nanoseconds, or PLUG_NO_TIME */
  PlugCursor url;     /* "type.googleapis.com/plume.sample.common.Marker" */
  PlugCursor type;    /* what follows the last slash of @url */
  PlugCursor payload; /* the message of that type */
} PlugPlmSample;

/* A sample, and where it lies in its file. */
typedef struct {
  PlugCursor bytes; /* the PackedSample, without the length before it */
  PlugPlmSample sample;
  guint64 block;        /* the offset of the block in which it begins */
  guint n_losses;       /* how often records were lost before it */
  guint64 intact_until; /* the latest time that came before the first of those losses */
} PlugPlmRecord;

/* FALSE if @data is not a PackedSample with a typed payload. */
gboolean plug_plm_sample_parse (const void *data, gsize size, PlugPlmSample *sample);
gboolean plug_plm_sample_parse_bytes (GBytes *bytes, PlugPlmSample *sample);

static inline gboolean
plug_plm_sample_is (const PlugPlmSample *sample, const char *type)
{
  return plug_cursor_left (&sample->type) == strlen (type) &&
      memcmp (sample->type.at, type, strlen (type)) == 0;
}

GBytes *plug_plm_sample_new (guint64 time, const char *url, const void *payload, gsize size);

/* @sample, which parses, with another timestamp or none. Its other fields keep their bytes. */
GBytes *plug_plm_sample_restamp (GBytes *sample, guint64 time);

/* Whether @data begins as a record does: with a length, then the start of a PackedSample whose own
 * lengths agree with it. If so, @type is as much of the type's name as @data holds. */
gboolean plug_plm_looks_like_record (const guint8 *data, gsize size, PlugCursor *type);
