#include "take/feed.h"

#include "common/audio.h"
#include "common/gstplugstream.h"
#include "model/resample.h"
#include "take/retime.h"
#include "take/scene.h"

#include <stdatomic.h>

#define READ_SIZE (256 << 10)
/* Reading begins this far ahead of a cut, for the frames that resampling needs. */
#define RUN_UP (10 * GST_SECOND)

/* A file that is being read. */
typedef struct {
  CliSource *source;
  const CliFeed *feed;
  GstElement *reader;
  _Atomic guint64 position;
} Inlet;

struct _CliFeed {
  CliPipeline *pipeline;
  CliFeed *first;    /* the feed that this one is beside, or itself */
  GPtrArray *inlets; /* shared with that one */
  GHashTable *tees;  /* by stream */
  atomic_bool has_delivered;
};

static void
feed_free (gpointer data)
{
  CliFeed *feed = data;

  g_ptr_array_unref (feed->inlets);
  g_hash_table_unref (feed->tees);
  g_free (feed);
}

CliFeed *
cli_feed_new (CliPipeline *pipeline)
{
  CliFeed *feed = g_new0 (CliFeed, 1);

  feed->pipeline = pipeline;
  feed->first = feed;
  feed->inlets = g_ptr_array_new_with_free_func (g_free);
  feed->tees = g_hash_table_new (NULL, NULL);
  cli_pipeline_keep (pipeline, feed, feed_free);
  return feed;
}

CliFeed *
cli_feed_new_beside (CliFeed *feed)
{
  CliFeed *other = cli_feed_new (feed->pipeline);

  other->first = feed->first;
  g_ptr_array_unref (other->inlets);
  other->inlets = g_ptr_array_ref (feed->inlets);
  return other;
}

CliPipeline *
cli_feed_get_pipeline (const CliFeed *feed)
{
  return feed->pipeline;
}

static void
watch_buffers (GstElement *element, const char *pad_name, GstPadProbeCallback watch, gpointer data)
{
  g_autoptr (GstPad) pad = element != NULL ? gst_element_get_static_pad (element, pad_name) : NULL;

  if (pad != NULL)
    gst_pad_add_probe (pad, GST_PAD_PROBE_TYPE_BUFFER, watch, data, NULL);
}

static GstPadProbeReturn
note_position (GstPad *pad, GstPadProbeInfo *info, gpointer data)
{
  Inlet *inlet = data;

  inlet->position = GST_BUFFER_OFFSET (gst_pad_probe_info_get_buffer (info));
  return GST_PAD_PROBE_OK;
}

static GstPadProbeReturn
note_end (GstPad *pad, GstPadProbeInfo *info, gpointer data)
{
  CliStream *stream = data;
  GstBuffer *buffer = gst_pad_probe_info_get_buffer (info);

  if (GST_BUFFER_PTS_IS_VALID (buffer))
    stream->end = plug_plm_span_end (GST_BUFFER_PTS (buffer), GST_BUFFER_DURATION (buffer));
  return GST_PAD_PROBE_OK;
}

/* flacparse gives the second block of a file a time within the first, if it is also the last. */
static GstPadProbeReturn
keep_in_order (GstPad *pad, GstPadProbeInfo *info, gpointer data)
{
  GstClockTime *end = data;
  GstBuffer *buffer = gst_pad_probe_info_get_buffer (info);

  if (!GST_BUFFER_PTS_IS_VALID (buffer) || !GST_BUFFER_DURATION_IS_VALID (buffer))
    return GST_PAD_PROBE_OK;
  if (GST_BUFFER_PTS (buffer) + GST_MSECOND < *end && !GST_BUFFER_IS_DISCONT (buffer)) {
    GST_PAD_PROBE_INFO_DATA (info) = buffer = gst_buffer_make_writable (buffer);
    GST_BUFFER_PTS (buffer) = *end;
  }
  *end = GST_BUFFER_PTS (buffer) + GST_BUFFER_DURATION (buffer);
  return GST_PAD_PROBE_OK;
}

static GstPadProbeReturn
note_delivery (GstPad *pad, GstPadProbeInfo *info, gpointer data)
{
  CliFeed *feed = data;

  if (!GST_BUFFER_PTS_IS_VALID (gst_pad_probe_info_get_buffer (info)))
    return GST_PAD_PROBE_OK;
  feed->has_delivered = TRUE;
  return GST_PAD_PROBE_REMOVE;
}

/* Opus is copied, if it comes with the header that a file has to store. */
static gboolean
needs_decoding (GstElement *decodebin, GstPad *pad, GstCaps *caps, gpointer data)
{
  const GstStructure *fields = gst_caps_get_structure (caps, 0);

  return !gst_structure_has_name (fields, "audio/x-opus") ||
      !gst_structure_has_field (fields, "streamheader");
}

/* If it can pull, wavparse 1.22 gives nothing of a file whose samples end in a padding byte. */
static GstPadProbeReturn
offer_only_pushing (GstPad *pad, GstPadProbeInfo *info, gpointer unused)
{
  GstQuery *query = gst_pad_probe_info_get_query (info);

  if (GST_QUERY_TYPE (query) != GST_QUERY_SCHEDULING)
    return GST_PAD_PROBE_OK;
  gst_query_add_scheduling_mode (query, GST_PAD_MODE_PUSH);
  return GST_PAD_PROBE_HANDLED;
}

static GstElement *
append_audio_reader (CliPipeline *pipeline, GstElement *file, const CliSource *source)
{
  g_autoptr (GstCaps) sound = gst_caps_from_string ("audio/x-raw");
  GstElement *reader = cli_pipeline_append (
      pipeline, file, "decodebin", "caps", sound, "expose-all-streams", FALSE, NULL);

  if (reader == NULL)
    return NULL;
  if (source->is_wav) {
    g_autoptr (GstPad) pad = gst_element_get_static_pad (file, "src");

    gst_pad_add_probe (pad, GST_PAD_PROBE_TYPE_QUERY_UPSTREAM, offer_only_pushing, NULL, NULL);
  }
  g_signal_connect (reader, "autoplug-continue", G_CALLBACK (needs_decoding), NULL);
  cli_element_preface_errors (reader,
      cli_format_for_path (source->path) != NULL
          ? "cannot read its audio"
          : "it is not named .plm, .bvh, .csv or .json, and has no audio that can be read");
  return reader;
}

static GstElement *
append_text_reader (CliPipeline *pipeline, GstElement *file, const CliSource *source)
{
  const CliHints *hints = &source->hints;
  const CliStream *stream = g_ptr_array_index (source->streams, 0);
  GstElement *reader = cli_pipeline_append (
      pipeline, file, source->format->decoder, "stream-name", stream->name, NULL);
  CliFormatId id = source->format->id;

  if (reader == NULL)
    return NULL;
  if (id == CLI_FORMAT_BVH)
    g_object_set (reader, "unit", hints->unit, NULL);
  else if (hints->rate.n > 0)
    g_object_set (reader, "input-rate", hints->rate.n, hints->rate.d, NULL);
  if (id == CLI_FORMAT_CSV || id == CLI_FORMAT_LIVELINK)
    g_object_set (reader, "time-column", hints->time_column, "timecode-base", hints->timecode_base,
        "swap-left-right", hints->swaps_left_right, NULL);
  return reader;
}

/* How much of a recording no stream needs. Samples are always read from the top, since later ones
 * depend on earlier ones. */
static GstClockTime
time_to_skip (const CliSource *source)
{
  gint64 earliest = G_MAXINT64;

  if (source->plm == NULL || source->plm->index->samples != NULL || source->streams->len == 0)
    return 0;
  for (guint i = 0; i < source->streams->len; i++) {
    const CliEdit *edit = &((const CliStream *) g_ptr_array_index (source->streams, i))->edit;

    earliest = MIN (edit->start > 0 ? (gint64) edit->start - edit->shift : 0, earliest);
  }
  return MAX (earliest - (gint64) RUN_UP, 0);
}

static GstElement *
append_demuxer (CliPipeline *pipeline, GstElement *file, const CliSource *source)
{
  GstElement *demuxer = cli_pipeline_append (pipeline, file, source->format->decoder, NULL);

  /* It keeps a seek until it has pads. */
  if (demuxer != NULL && time_to_skip (source) > 0)
    gst_element_seek_simple (demuxer, GST_FORMAT_TIME, GST_SEEK_FLAG_FLUSH | GST_SEEK_FLAG_ACCURATE,
        (gint64) time_to_skip (source));
  return demuxer;
}

static GstElement *
get_reader (CliFeed *feed, CliSource *source)
{
  for (guint i = 0; i < feed->inlets->len; i++) {
    const Inlet *inlet = g_ptr_array_index (feed->inlets, i);

    if (inlet->source == source && inlet->feed == feed)
      return inlet->reader;
  }

  Inlet *inlet = g_new0 (Inlet, 1);
  GstElement *file = cli_pipeline_add (
      feed->pipeline, "filesrc", "location", source->path, "blocksize", READ_SIZE, NULL);

  inlet->source = source;
  inlet->feed = feed;
  if (source->plm != NULL)
    inlet->reader = append_demuxer (feed->pipeline, file, source);
  else if (source->format != NULL)
    inlet->reader = append_text_reader (feed->pipeline, file, source);
  else
    inlet->reader = append_audio_reader (feed->pipeline, file, source);
  watch_buffers (file, "src", note_position, inlet);
  g_ptr_array_add (feed->inlets, inlet);
  return inlet->reader;
}

static void
link_stored_stream (GstElement *demuxer, GstPad *pad, GstElement *head)
{
  g_autoptr (GstPad) sinkpad = gst_element_get_static_pad (head, "sink");

  if (g_str_equal (GST_PAD_NAME (pad), g_object_get_data (G_OBJECT (head), "pad-name")))
    gst_pad_link_full (pad, sinkpad, GST_PAD_LINK_CHECK_NOTHING);
}

static void
link_first_sound (GstElement *decodebin, GstPad *pad, GstElement *head)
{
  g_autoptr (GstPad) sinkpad = gst_element_get_static_pad (head, "sink");

  if (gst_pad_link_full (pad, sinkpad, GST_PAD_LINK_CHECK_NOTHING) == GST_PAD_LINK_WAS_LINKED)
    GST_ELEMENT_WARNING (
        decodebin, STREAM, DEMUX, ("only the first of its sound tracks is read"), (NULL));
}

/* Otherwise the branch would wait for ever. */
static void
check_linked (GstElement *reader, GstElement *head)
{
  g_autoptr (GstPad) sinkpad = gst_element_get_static_pad (head, "sink");

  if (!gst_pad_is_linked (sinkpad))
    GST_ELEMENT_ERROR (reader, STREAM, DEMUX, ("a stream that it should have is missing"), (NULL));
}

/* Returns the first element that has @stream alone. */
static GstElement *
add_head (CliFeed *feed, CliStream *stream)
{
  GstElement *reader = get_reader (feed, stream->source);
  const PlugPlmStream *stored = stream->stored;

  if (stored == NULL && stream->kind == PLUG_PLM_ANIMATION) {
    watch_buffers (reader, "src", note_end, stream);
    return reader;
  }

  GstElement *head = cli_pipeline_add (feed->pipeline, "identity", NULL);

  if (head == NULL)
    return NULL;
  if (stored != NULL) {
    g_object_set_data_full (G_OBJECT (head), "pad-name",
        g_strdup_printf ("%s_%u", plug_plm_kind_name (stored->kind), stored->number), g_free);
    g_signal_connect (reader, "pad-added", G_CALLBACK (link_stored_stream), head);
  } else {
    GstClockTime *end = g_new0 (GstClockTime, 1);

    cli_pipeline_keep (feed->pipeline, end, g_free);
    watch_buffers (head, "sink", keep_in_order, end);
    watch_buffers (head, "src", note_end, stream);
    g_signal_connect (reader, "pad-added", G_CALLBACK (link_first_sound), head);
  }
  g_signal_connect (reader, "no-more-pads", G_CALLBACK (check_linked), head);
  return head;
}

static GstElement *
append_decoder (CliPipeline *pipeline, GstElement *tail, const CliStream *stream)
{
  if (stream->kind == PLUG_PLM_AUDIO)
    return cli_pipeline_take (pipeline, tail, cli_audio_coder_new (CLI_AUDIO_PCM));
  if (stream->kind == PLUG_PLM_ANIMATION && stream->stored != NULL)
    return cli_pipeline_append (pipeline, tail, "plugdec", NULL);
  return tail;
}

/* plugrate's ticks count from time 0. Delaying the frames by this much puts one on the cut. */
static gint64
wait_for_tick (const CliEdit *edit)
{
  if (edit->rate.n == 0)
    return 0;

  guint64 tick = gst_util_uint64_scale_ceil (edit->start, edit->rate.n, edit->rate.d * GST_SECOND);

  return GST_CLOCK_DIFF (edit->start, plug_tick_time (edit->rate.n, edit->rate.d, tick));
}

static GstElement *
append_edit (CliPipeline *pipeline, GstElement *tail, const CliStream *stream)
{
  const CliEdit *edit = &stream->edit;
  gint64 delay = wait_for_tick (edit);
  gint64 shift = edit->shift + (gint64) time_to_skip (stream->source) + delay;

  if (cli_edit_needs_decoding (edit))
    tail = append_decoder (pipeline, tail, stream);
  if (edit->drops_scene_frames)
    tail = cli_pipeline_take (pipeline, tail, cli_scene_frame_dropper_new ());
  if (shift != 0)
    tail = cli_pipeline_take (pipeline, tail, cli_shift_new (shift));
  if (edit->select != NULL || edit->choose != NULL)
    tail = cli_pipeline_append (
        pipeline, tail, "plugselect", "select", edit->select, "choose", edit->choose, NULL);
  if (edit->rate.n > 0) {
    g_autoptr (GstCaps) caps = gst_caps_new_simple (
        GST_PLUG_RAW, "framerate", GST_TYPE_FRACTION, edit->rate.n, edit->rate.d, NULL);

    tail = cli_pipeline_append (pipeline, tail, "plugrate", NULL);
    tail = cli_pipeline_append (pipeline, tail, "capsfilter", "caps", caps, NULL);
  }
  if (cli_edit_cuts (edit))
    tail = cli_pipeline_take (pipeline, tail, cli_cut_new (-delay, edit->start, edit->end));
  return tail;
}

GstElement *
cli_feed_tap (CliFeed *feed, CliStream *stream)
{
  GstElement *tee = g_hash_table_lookup (feed->tees, stream);

  if (tee != NULL)
    return tee;

  g_autofree char *subject = g_strdup (feed->pipeline->subject);

  cli_pipeline_set_subject (feed->pipeline, stream->source->label);
  tee = cli_pipeline_append (
      feed->pipeline, append_edit (feed->pipeline, add_head (feed, stream), stream), "tee", NULL);
  cli_pipeline_set_subject (feed->pipeline, subject);
  watch_buffers (tee, "sink", note_delivery, feed->first);
  g_hash_table_insert (feed->tees, stream, tee);
  return tee;
}

GstElement *
cli_feed_tap_decoded (CliFeed *feed, CliStream *stream)
{
  GstElement *tail = cli_feed_tap (feed, stream);
  g_autofree char *subject = g_strdup (feed->pipeline->subject);

  cli_pipeline_set_subject (feed->pipeline, stream->source->label);
  if (!cli_edit_needs_decoding (&stream->edit))
    tail = append_decoder (feed->pipeline, tail, stream);
  if (stream->kind == PLUG_PLM_AUDIO)
    tail = cli_pipeline_take (feed->pipeline, tail, cli_silence_filler_new ());
  cli_pipeline_set_subject (feed->pipeline, subject);
  return tail;
}

double
cli_feed_get_progress (const CliFeed *feed)
{
  double done = 0;
  double total = 0;

  for (guint i = 0; i < feed->inlets->len; i++) {
    Inlet *inlet = g_ptr_array_index (feed->inlets, i);

    done += inlet->position;
    total += inlet->source->size;
  }
  return total > 0 ? MIN (done / total, 1) : 0;
}

gboolean
cli_feed_has_delivered (const CliFeed *feed)
{
  return feed->has_delivered;
}
