#include "input/picture.h"

#include "common/audio.h"

#include <math.h>

#define TILE_WIDTH 640
#define TILE_HEIGHT 480
#define MAX_TILES_IN_ONE_ROW 3
#define MAX_WIDTH 1920
#define MIXING_CAPS "audio/x-raw, format=F32LE, layout=interleaved, rate=48000, channels=2"

typedef struct {
  guint n_columns;
  guint n_rows;
  int width; /* of a tile */
  int height;
  PlugRate rate;
} Grid;

static Grid
lay_out (guint n_tiles, PlugRate rate)
{
  Grid grid = { .rate = rate.n > 0 ? rate : CLI_PICTURE_RATE };

  grid.n_columns = n_tiles <= MAX_TILES_IN_ONE_ROW ? n_tiles : (guint) ceil (sqrt (n_tiles));
  grid.n_rows = (n_tiles + grid.n_columns - 1) / grid.n_columns;
  grid.width = GST_ROUND_DOWN_8 (MIN (TILE_WIDTH, MAX_WIDTH / (int) grid.n_columns));
  grid.height = grid.width * TILE_HEIGHT / TILE_WIDTH;
  return grid;
}

static GstElement *
append_video_caps (CliPipeline *pipeline, GstElement *tail, const Grid *grid, gboolean is_whole)
{
  g_autoptr (GstCaps) caps = gst_caps_new_simple ("video/x-raw", "width", G_TYPE_INT,
      grid->width * (is_whole ? grid->n_columns : 1), "height", G_TYPE_INT,
      grid->height * (is_whole ? grid->n_rows : 1), "framerate", GST_TYPE_FRACTION, grid->rate.n,
      grid->rate.d, NULL);

  return cli_pipeline_append (pipeline, tail, "capsfilter", "caps", caps, NULL);
}

static gboolean
count_moving (GstElement *compositor, GstPad *pad, gpointer count)
{
  gboolean is_held = FALSE;

  g_object_get (pad, "repeat-after-eos", &is_held, NULL);
  *(guint *) count += !is_held;
  return TRUE;
}

/* A stream that ends stays in view. The last must not, or the compositor would go on for ever. */
static GstPadProbeReturn
hold_last_picture (GstPad *pad, GstPadProbeInfo *info, gpointer unused)
{
  static GMutex lock;
  GstEventType type = GST_EVENT_TYPE (gst_pad_probe_info_get_event (info));
  guint n_moving = 0;

  if (type != GST_EVENT_EOS && type != GST_EVENT_FLUSH_STOP)
    return GST_PAD_PROBE_OK;

  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&lock);

  gst_element_foreach_sink_pad (GST_PAD_PARENT (pad), count_moving, &n_moving);
  g_object_set (pad, "repeat-after-eos", type == GST_EVENT_EOS && n_moving > 1, NULL);
  return GST_PAD_PROBE_OK;
}

static void
add_tile (CliFeed *feed, CliStream *stream, GstElement *compositor, const Grid *grid, guint place)
{
  CliPipeline *pipeline = feed->pipeline;
  GstElement *tail = cli_pipeline_append (
      pipeline, cli_feed_tap (feed, stream, CLI_TAP_ALONE), "plugrender", NULL);
  g_autoptr (GstPad) pad = cli_pipeline_link_pad (
      pipeline, append_video_caps (pipeline, tail, grid, FALSE), compositor, "sink_%u");

  if (pad == NULL)
    return;
  g_object_set (pad, "xpos", (int) (place % grid->n_columns) * grid->width, "ypos",
      (int) (place / grid->n_columns) * grid->height, NULL);
  gst_pad_add_probe (pad, GST_PAD_PROBE_TYPE_EVENT_DOWNSTREAM | GST_PAD_PROBE_TYPE_EVENT_FLUSH,
      hold_last_picture, NULL, NULL);
}

GstElement *
cli_picture_add (CliFeed *feed, const GPtrArray *animation, PlugRate rate)
{
  CliPipeline *pipeline = feed->pipeline;
  Grid grid = lay_out (animation->len, rate);
  GstElement *compositor = cli_pipeline_add (pipeline, "compositor", NULL);

  if (compositor == NULL)
    return NULL;
  gst_util_set_object_arg (G_OBJECT (compositor), "background", "black");
  for (guint i = 0; i < animation->len; i++)
    add_tile (feed, g_ptr_array_index (animation, i), compositor, &grid, i);
  return append_video_caps (pipeline, compositor, &grid, TRUE);
}

GstElement *
cli_sound_add (CliFeed *feed, const GPtrArray *voices)
{
  CliPipeline *pipeline = feed->pipeline;
  g_autoptr (GstCaps) caps = gst_caps_from_string (MIXING_CAPS);
  GstElement *mixer = cli_pipeline_add (pipeline, "audiomixer", NULL);

  PLUG_FOR_POINTERS (CliStream, voice, voices) {
    GstElement *tail = cli_feed_tap (feed, voice, CLI_TAP_ALONE);

    tail = cli_append_mixdown (pipeline, tail);
    tail = cli_pipeline_append (pipeline, tail, "audioresample", NULL);
    tail = cli_pipeline_append (pipeline, tail, "capsfilter", "caps", caps, NULL);
    cli_pipeline_link (pipeline, tail, mixer, "sink_%u");
  }
  return cli_pipeline_append (pipeline, mixer, "capsfilter", "caps", caps, NULL);
}
