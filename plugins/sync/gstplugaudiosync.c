/**
 * SECTION:element-plugaudiosync
 *
 * Puts animation on the timeline of its audio: a frame that leaves at running time t belongs to
 * sample t × rate of the audio that leaves, however the sound card drifts against the clock.
 *
 * The audio is never resampled or cut. It starts at 0, and holes in it are filled with silence.
 * Drift shows only in timestamps that come from the pipeline's clock, so give a sound card's source
 * `provide-clock=false slave-method=re-timestamp`.
 *
 * A remote player's Opus voice can take a `sink_%u` pad too, so that it stays with their motion.
 *
 * What leaves is no longer timed by the clock. It is for recording: monitor upstream.
 *
 * |[
 * gst-launch-1.0 -e plugaudiosync name=sync  plumemux name=mux ! filesink location=take.plm \
 *     plugudpsrc port=11111 drop-late=false ! plugdec ! sync.sink_0 \
 *     alsasrc provide-clock=false slave-method=re-timestamp ! sync.audio_sink \
 *     sync.src_0 ! plugcurvefit ! mux.  sync.audio_src ! mux.
 * ]|
 */
#include "gstplugstream.h"
#include "gstplugsyncpad.h"

#include <gst/audio/audio.h>

#define GST_CAT_DEFAULT gst_plug_audio_sync_debug

#define AUDIO_CAPS GST_AUDIO_CAPS_MAKE (GST_AUDIO_FORMATS_ALL) ", layout = (string) interleaved"
#define PLUG_CAPS GST_PLUG_RAW "; " GST_PLUG_DELTA "; " GST_PLUG_CURVES "; audio/x-opus"

static GstStaticPadTemplate audio_sink_template = GST_STATIC_PAD_TEMPLATE (
    "audio_sink", GST_PAD_SINK, GST_PAD_ALWAYS, GST_STATIC_CAPS (AUDIO_CAPS));
static GstStaticPadTemplate audio_src_template = GST_STATIC_PAD_TEMPLATE (
    "audio_src", GST_PAD_SRC, GST_PAD_ALWAYS, GST_STATIC_CAPS (AUDIO_CAPS));
static GstStaticPadTemplate sink_template =
    GST_STATIC_PAD_TEMPLATE ("sink_%u", GST_PAD_SINK, GST_PAD_REQUEST, GST_STATIC_CAPS (PLUG_CAPS));
static GstStaticPadTemplate src_template =
    GST_STATIC_PAD_TEMPLATE ("src_%u", GST_PAD_SRC, GST_PAD_SOMETIMES, GST_STATIC_CAPS (PLUG_CAPS));

#define DEFAULT_TS_OFFSET 0
#define DEFAULT_ALIGNMENT_THRESHOLD (40 * GST_MSECOND)

enum {
  PROP_0,
  PROP_TS_OFFSET,
  PROP_ALIGNMENT_THRESHOLD,
  PROP_STATS
};

#define GST_TYPE_PLUG_AUDIO_SYNC (gst_plug_audio_sync_get_type ())
G_DECLARE_FINAL_TYPE (GstPlugAudioSync, gst_plug_audio_sync, GST, PLUG_AUDIO_SYNC, GstElement)

struct _GstPlugAudioSync {
  GstElement parent;
  GstPad *audio_srcpad;
  GstPlugSyncState state;

  /* Under the state's lock. */
  GstClockTime alignment_threshold;
  guint next_pad_number;

  /* The audio's thread. */
  GstAudioInfo info;
  GstSegment segment;
  gboolean has_sent_segment;
  GQueue held; /* the buffers that the timeline has not yet placed */
};

G_DEFINE_FINAL_TYPE (GstPlugAudioSync, gst_plug_audio_sync, GST_TYPE_ELEMENT)
GST_ELEMENT_REGISTER_DECLARE (plugaudiosync);
GST_ELEMENT_REGISTER_DEFINE (
    plugaudiosync, "plugaudiosync", GST_RANK_NONE, GST_TYPE_PLUG_AUDIO_SYNC);

static void
reset_audio (GstPlugAudioSync *self)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->state.lock);

  g_clear_pointer (&self->state.timeline, plug_audio_timeline_free);
  self->state.timeline = plug_audio_timeline_new (self->alignment_threshold);
  if (self->info.rate > 0)
    plug_audio_timeline_set_rate (self->state.timeline, self->info.rate);
  self->state.audio_has_ended = FALSE;

  g_queue_clear_full (&self->held, (GDestroyNotify) gst_buffer_unref);
  gst_segment_init (&self->segment, GST_FORMAT_TIME);
  self->has_sent_segment = FALSE;
}

static void
wake_waiting_pads (GstPlugAudioSync *self)
{
  for (GList *link = self->state.waiting.head; link != NULL; link = link->next)
    g_cond_broadcast (link->data);
}

static void
set_audio_ended (GstPlugAudioSync *self, gboolean has_ended)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->state.lock);

  self->state.audio_has_ended = has_ended;
  wake_waiting_pads (self);
}

static GstBuffer *
make_silence (GstPlugAudioSync *self, const PlugAudioSpan *span)
{
  gsize size = span->n_samples * self->info.bpf;
  gpointer samples = g_malloc (size);

  GST_DEBUG_OBJECT (self, "inserting %" GST_TIME_FORMAT " of silence at %" GST_TIME_FORMAT,
      GST_TIME_ARGS (span->duration), GST_TIME_ARGS (span->time));
  gst_audio_format_info_fill_silence (self->info.finfo, samples, size);
  return gst_buffer_new_wrapped (samples, size);
}

static gboolean
pop_span (GstPlugAudioSync *self, gboolean drain, PlugAudioSpan *span)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->state.lock);

  wake_waiting_pads (self);
  return plug_audio_timeline_next (self->state.timeline, drain, span);
}

static GstFlowReturn
push_audio (GstPlugAudioSync *self, gboolean drain)
{
  PlugAudioSpan span;

  while (pop_span (self, drain, &span)) {
    GstBuffer *buffer = span.is_silence ? make_silence (self, &span)
                                        : gst_buffer_make_writable (g_queue_pop_head (&self->held));

    GST_BUFFER_PTS (buffer) = span.time;
    GST_BUFFER_DTS (buffer) = GST_CLOCK_TIME_NONE;
    GST_BUFFER_DURATION (buffer) = span.duration;
    GST_BUFFER_OFFSET (buffer) = span.offset;
    GST_BUFFER_OFFSET_END (buffer) = span.offset + span.n_samples;
    GST_BUFFER_FLAG_UNSET (buffer, GST_BUFFER_FLAG_DISCONT | GST_BUFFER_FLAG_RESYNC);
    if (span.offset == 0)
      GST_BUFFER_FLAG_SET (buffer, GST_BUFFER_FLAG_DISCONT);

    GstFlowReturn flow = gst_pad_push (self->audio_srcpad, buffer);

    /* Audio that nobody takes still keeps time for the frames. */
    if (flow != GST_FLOW_OK && flow != GST_FLOW_NOT_LINKED) {
      set_audio_ended (self, flow != GST_FLOW_FLUSHING);
      return flow;
    }
  }
  return GST_FLOW_OK;
}

static GstFlowReturn
gst_plug_audio_sync_chain (GstPad *pad, GstObject *parent, GstBuffer *buffer)
{
  GstPlugAudioSync *self = GST_PLUG_AUDIO_SYNC (parent);

  if (self->info.bpf == 0) {
    gst_buffer_unref (buffer);
    return GST_FLOW_NOT_NEGOTIATED;
  }
  buffer = gst_audio_buffer_clip (buffer, &self->segment, self->info.rate, self->info.bpf);
  if (buffer == NULL)
    return GST_FLOW_OK;

  g_queue_push_tail (&self->held, buffer);
  g_mutex_lock (&self->state.lock);
  self->state.audio_seen = g_get_monotonic_time ();
  self->state.audio_has_ended = FALSE;
  plug_audio_timeline_add_buffer (self->state.timeline,
      gst_segment_to_running_time (&self->segment, GST_FORMAT_TIME, GST_BUFFER_PTS (buffer)),
      gst_buffer_get_size (buffer) / self->info.bpf);
  g_mutex_unlock (&self->state.lock);
  return push_audio (self, FALSE);
}

static gboolean
set_audio_caps (GstPlugAudioSync *self, GstEvent *event)
{
  GstCaps *caps;

  push_audio (self, TRUE);
  gst_event_parse_caps (event, &caps);
  if (!gst_audio_info_from_caps (&self->info, caps))
    return FALSE;

  g_mutex_lock (&self->state.lock);
  plug_audio_timeline_set_rate (self->state.timeline, self->info.rate);
  g_mutex_unlock (&self->state.lock);
  return gst_pad_push_event (self->audio_srcpad, gst_event_ref (event));
}

/* The audio leaves in one segment, whose timestamps are running times. */
static gboolean
set_audio_segment (GstPlugAudioSync *self, GstEvent *event)
{
  GstSegment segment;

  if (!gst_plug_sync_accept_segment (self->state.audio_pad, event))
    return FALSE;
  gst_event_copy_segment (event, &self->segment);
  if (self->has_sent_segment)
    return TRUE;
  self->has_sent_segment = TRUE;

  gst_segment_init (&segment, GST_FORMAT_TIME);
  segment.time = self->segment.time - MIN (self->segment.time, self->segment.base);

  GstEvent *replacement = gst_event_new_segment (&segment);

  gst_event_set_seqnum (replacement, gst_event_get_seqnum (event));
  return gst_pad_push_event (self->audio_srcpad, replacement);
}

static void
fill_gap (GstPlugAudioSync *self, GstEvent *event)
{
  GstClockTime end, duration;

  gst_event_parse_gap (event, &end, &duration);
  if (GST_CLOCK_TIME_IS_VALID (duration))
    end = MIN (end + duration, self->segment.stop);
  if (self->info.bpf == 0 || push_audio (self, TRUE) != GST_FLOW_OK)
    return;

  g_mutex_lock (&self->state.lock);
  plug_audio_timeline_add_gap (
      self->state.timeline, gst_segment_to_running_time (&self->segment, GST_FORMAT_TIME, end));
  g_mutex_unlock (&self->state.lock);
  push_audio (self, TRUE);
}

static gboolean
gst_plug_audio_sync_sink_event (GstPad *pad, GstObject *parent, GstEvent *sent)
{
  GstPlugAudioSync *self = GST_PLUG_AUDIO_SYNC (parent);
  g_autoptr (GstEvent) event = sent;

  switch (GST_EVENT_TYPE (event)) {
    case GST_EVENT_CAPS:
      return set_audio_caps (self, event);
    case GST_EVENT_SEGMENT:
      return set_audio_segment (self, event);
    case GST_EVENT_GAP:
      fill_gap (self, event);
      return TRUE;
    case GST_EVENT_STREAM_START:
      set_audio_ended (self, FALSE);
      break;
    case GST_EVENT_EOS:
    case GST_EVENT_SEGMENT_DONE:
      push_audio (self, TRUE);
      set_audio_ended (self, TRUE);
      break;
    case GST_EVENT_FLUSH_STOP:
      reset_audio (self);
      break;
    default:
      break;
  }
  return gst_pad_event_default (pad, parent, g_steal_pointer (&event));
}

/* FALSE if @name is not NULL and is no name for a new pad. */
static gboolean
claim_pad_number (GstPlugAudioSync *self, const char *name, guint *number)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->state.lock);
  guint64 wanted = self->next_pad_number;

  if (name != NULL && !g_str_equal (name, sink_template.name_template) &&
      !(g_str_has_prefix (name, "sink_") &&
          g_ascii_string_to_unsigned (name + strlen ("sink_"), 10, 0, G_MAXINT, &wanted, NULL)))
    return FALSE;
  *number = (guint) wanted;
  self->next_pad_number = MAX (self->next_pad_number, *number + 1);
  return TRUE;
}

static GstPad *
gst_plug_audio_sync_request_new_pad (
    GstElement *element, GstPadTemplate *templ, const char *name, const GstCaps *caps)
{
  GstPlugAudioSync *self = GST_PLUG_AUDIO_SYNC (element);
  guint number;

  if (!claim_pad_number (self, name, &number))
    return NULL;

  g_autofree char *sink_name = g_strdup_printf ("sink_%u", number);
  g_autofree char *src_name = g_strdup_printf ("src_%u", number);
  g_autoptr (GstPad) namesake = gst_element_get_static_pad (element, sink_name);

  if (namesake != NULL)
    return NULL;

  GstPad *sinkpad = gst_pad_new_from_template (templ, sink_name);
  GstPad *srcpad = gst_pad_new_from_static_template (&src_template, src_name);

  gst_plug_sync_pad_setup (GST_PLUG_SYNC_PAD (sinkpad), srcpad, &self->state);
  gst_element_add_pad (element, sinkpad);
  gst_element_add_pad (element, srcpad);
  return sinkpad;
}

static void
gst_plug_audio_sync_release_pad (GstElement *element, GstPad *sinkpad)
{
  GstPad *srcpad = gst_pad_get_element_private (sinkpad);

  gst_pad_set_active (srcpad, FALSE);
  gst_pad_set_active (sinkpad, FALSE);
  gst_plug_sync_unpair_pads (sinkpad, srcpad);
  gst_element_remove_pad (element, srcpad);
  gst_element_remove_pad (element, sinkpad);
}

static GstStateChangeReturn
gst_plug_audio_sync_change_state (GstElement *element, GstStateChange transition)
{
  GstPlugAudioSync *self = GST_PLUG_AUDIO_SYNC (element);

  /* Not on the way down, so that the statistics can still be read. */
  if (transition == GST_STATE_CHANGE_READY_TO_PAUSED) {
    gst_audio_info_init (&self->info);
    reset_audio (self);
  }
  return GST_ELEMENT_CLASS (gst_plug_audio_sync_parent_class)->change_state (element, transition);
}

static void
gst_plug_audio_sync_set_property (GObject *object, guint id, const GValue *value, GParamSpec *pspec)
{
  GstPlugAudioSync *self = GST_PLUG_AUDIO_SYNC (object);
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->state.lock);

  switch (id) {
    case PROP_TS_OFFSET:
      self->state.ts_offset = g_value_get_int64 (value);
      break;
    case PROP_ALIGNMENT_THRESHOLD:
      self->alignment_threshold = g_value_get_uint64 (value);
      plug_audio_timeline_set_threshold (self->state.timeline, self->alignment_threshold);
      break;
    default:
      G_OBJECT_WARN_INVALID_PROPERTY_ID (object, id, pspec);
  }
}

static void
gst_plug_audio_sync_get_property (GObject *object, guint id, GValue *value, GParamSpec *pspec)
{
  GstPlugAudioSync *self = GST_PLUG_AUDIO_SYNC (object);
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->state.lock);
  PlugAudioStats stats = plug_audio_timeline_get_stats (self->state.timeline);

  switch (id) {
    case PROP_TS_OFFSET:
      g_value_set_int64 (value, self->state.ts_offset);
      break;
    case PROP_ALIGNMENT_THRESHOLD:
      g_value_set_uint64 (value, self->alignment_threshold);
      break;
    case PROP_STATS:
      g_value_take_boxed (value,
          gst_structure_new ("application/x-plug-audio-sync-stats", "drift-ppm", G_TYPE_DOUBLE,
              stats.drift, "silence", G_TYPE_UINT64, stats.silence, "holes", G_TYPE_UINT64,
              stats.n_holes, NULL));
      break;
    default:
      G_OBJECT_WARN_INVALID_PROPERTY_ID (object, id, pspec);
  }
}

static void
gst_plug_audio_sync_finalize (GObject *object)
{
  GstPlugAudioSync *self = GST_PLUG_AUDIO_SYNC (object);

  g_queue_clear_full (&self->held, (GDestroyNotify) gst_buffer_unref);
  plug_audio_timeline_free (self->state.timeline);
  g_mutex_clear (&self->state.lock);
  G_OBJECT_CLASS (gst_plug_audio_sync_parent_class)->finalize (object);
}

static void
gst_plug_audio_sync_class_init (GstPlugAudioSyncClass *klass)
{
  GObjectClass *object_class = G_OBJECT_CLASS (klass);
  GstElementClass *element_class = GST_ELEMENT_CLASS (klass);

  GST_DEBUG_CATEGORY_INIT (gst_plug_audio_sync_debug, "plugaudiosync", 0, "Plug audio sync");

  object_class->set_property = gst_plug_audio_sync_set_property;
  object_class->get_property = gst_plug_audio_sync_get_property;
  object_class->finalize = gst_plug_audio_sync_finalize;
  element_class->request_new_pad = gst_plug_audio_sync_request_new_pad;
  element_class->release_pad = gst_plug_audio_sync_release_pad;
  element_class->change_state = gst_plug_audio_sync_change_state;

  g_object_class_install_property (object_class, PROP_TS_OFFSET,
      g_param_spec_int64 ("ts-offset", "Timestamp offset",
          "Nanoseconds added to the times of all frames: negative if the animation lags the audio",
          -GST_PLUG_SYNC_MAX_OFFSET, GST_PLUG_SYNC_MAX_OFFSET, DEFAULT_TS_OFFSET,
          G_PARAM_READWRITE | G_PARAM_STATIC_STRINGS | GST_PARAM_MUTABLE_PLAYING));
  g_object_class_install_property (object_class, PROP_ALIGNMENT_THRESHOLD,
      g_param_spec_uint64 ("alignment-threshold", "Alignment threshold",
          "A jump in the audio's timestamps of more nanoseconds than this is a hole, and is filled "
          "with silence. A smaller one is drift, and moves the frames",
          0, G_MAXUINT64, DEFAULT_ALIGNMENT_THRESHOLD,
          G_PARAM_READWRITE | G_PARAM_STATIC_STRINGS | GST_PARAM_MUTABLE_PLAYING));
  g_object_class_install_property (object_class, PROP_STATS,
      g_param_spec_boxed ("stats", "Statistics",
          "drift-ppm: how much faster than the clock the audio runs, in parts per million; "
          "silence: the nanoseconds inserted, ahead of the audio and in holes; holes: their number",
          GST_TYPE_STRUCTURE, G_PARAM_READABLE | G_PARAM_STATIC_STRINGS));

  gst_element_class_add_static_pad_template (element_class, &audio_sink_template);
  gst_element_class_add_static_pad_template (element_class, &audio_src_template);
  gst_element_class_add_static_pad_template_with_gtype (
      element_class, &sink_template, GST_TYPE_PLUG_SYNC_PAD);
  gst_element_class_add_static_pad_template (element_class, &src_template);
  gst_element_class_set_static_metadata (element_class, "Plug audio sync", "Filter/Audio/Animation",
      "Puts animation on the timeline of the audio's sample count", "The Plug contributors");
}

static void
gst_plug_audio_sync_init (GstPlugAudioSync *self)
{
  GstPad *sinkpad = gst_pad_new_from_static_template (&audio_sink_template, "audio_sink");

  self->audio_srcpad = gst_pad_new_from_static_template (&audio_src_template, "audio_src");
  gst_plug_sync_pair_pads (sinkpad, self->audio_srcpad);
  gst_pad_set_chain_function (sinkpad, gst_plug_audio_sync_chain);
  gst_pad_set_event_function (sinkpad, gst_plug_audio_sync_sink_event);
  gst_element_add_pad (GST_ELEMENT (self), sinkpad);
  gst_element_add_pad (GST_ELEMENT (self), self->audio_srcpad);

  g_mutex_init (&self->state.lock);
  self->state.audio_pad = sinkpad;
  self->state.ts_offset = DEFAULT_TS_OFFSET;
  self->alignment_threshold = DEFAULT_ALIGNMENT_THRESHOLD;
  reset_audio (self);
}
