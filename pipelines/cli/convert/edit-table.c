#include "convert/edit-table.h"

#include "gstplugstream.h"
#include "input/reader.h"
#include "model/match.h"
#include "model/resample.h"

static gboolean
glob_matches (PlugHeader *header, const char *glob)
{
  g_autoptr (PlugMatch) match = plug_match_new (header, FALSE);

  return plug_match_add_glob (match, glob);
}

static gboolean
choice_matches (PlugHeader *header, const char *choice)
{
  g_autoptr (PlugMatch) match = plug_match_new (header, TRUE);

  return plug_match_choose (match, choice, NULL);
}

static gboolean
check_idle_selection (const CliStream *stream, CliStep *step, GError **error)
{
  g_autoptr (PlugHeader) selected =
      cli_edit_dup_selected_header (&stream->edit, stream->info->header);

  step->is_idle = selected != NULL && plug_header_equal (selected, stream->info->header);
  return TRUE;
}

/* A header's rate is only nominal, so this reads the stream to see if each tick has one frame. */
static gboolean
check_idle_rate (const CliStream *stream, CliStep *step, GError **error)
{
  PlugRate rate = cli_edit_get_rate (&stream->edit);

  if ((guint64) rate.n * stream->info->header->rate_d !=
      (guint64) stream->info->header->rate_n * rate.d)
    return TRUE;

  CliStream unresampled = *stream;

  unresampled.edit.steps[step - stream->edit.steps].is_idle = TRUE;

  g_autoptr (CliReader) reader = cli_reader_new (&unresampled, CLI_READ_QUIET, error);
  g_autoptr (PlugItem) frame = NULL;
  GstClockTime due = GST_CLOCK_TIME_NONE;

  while (reader != NULL && cli_reader_next (reader, &frame, error)) {
    step->is_idle = frame == NULL;
    if (frame == NULL)
      return TRUE;
    if (!GST_CLOCK_TIME_IS_VALID (due))
      due = plug_next_tick_time (rate.n, rate.d, frame->time);
    if (ABS (GST_CLOCK_DIFF (due, frame->time)) > PLUG_RESAMPLE_SNAP)
      return TRUE;
    due = plug_next_tick_time (rate.n, rate.d, due + plug_tick_time (rate.n, rate.d, 1));
  }
  return FALSE;
}

/* plugrate's ticks count from time 0. Delaying the frames by this much puts one on the cut. */
static gint64
get_delay_to_tick (const CliEdit *edit)
{
  PlugRate rate = cli_edit_get_rate (edit);
  guint64 tick = gst_util_uint64_scale_ceil (edit->start, rate.n, rate.d * GST_SECOND);

  return GST_CLOCK_DIFF (edit->start, plug_tick_time (rate.n, rate.d, tick));
}

static GstPadProbeReturn
end_segment (GstPad *pad, GstPadProbeInfo *info, gpointer data)
{
  const CliEdit *edit = data;
  GstClockTime end = edit->end + (guint64) get_delay_to_tick (edit);
  GstEvent *event = gst_pad_probe_info_get_event (info);
  GstSegment segment;

  if (GST_EVENT_TYPE (event) != GST_EVENT_SEGMENT)
    return GST_PAD_PROBE_OK;
  gst_event_copy_segment (event, &segment);
  segment.stop =
      MIN (segment.stop, gst_segment_position_from_running_time (&segment, GST_FORMAT_TIME, end));
  GST_PAD_PROBE_INFO_DATA (info) = gst_event_new_segment (&segment);
  gst_event_unref (event);
  return GST_PAD_PROBE_OK;
}

static GstElement *
append_resampler (CliPipeline *pipeline, GstElement *tail, const CliEdit *edit)
{
  PlugRate rate = cli_edit_get_rate (edit);
  g_autoptr (GstCaps) caps =
      gst_caps_new_simple (GST_PLUG_RAW, "framerate", GST_TYPE_FRACTION, rate.n, rate.d, NULL);

  tail = cli_pipeline_append (pipeline, tail, "plugrate", NULL);
  /* The cut comes later in the chain, but frames past it must not count against plugrate's limit on
   * the frames that it makes. */
  if (GST_CLOCK_TIME_IS_VALID (edit->end))
    cli_element_add_probe (
        tail, "sink", GST_PAD_PROBE_TYPE_EVENT_DOWNSTREAM, end_segment, (gpointer) edit);
  return cli_pipeline_append (pipeline, tail, "capsfilter", "caps", caps, NULL);
}

const CliEditRow cli_edit_rows[] = {
  {
      .option = { "select", PLUG_OPTION_TEXT, .argument = "GLOBS",
          .help = "Keep only these nodes and properties, as 'Left*,Jaw*'" },
      .filter = { "plugselect", "select", .is_per_frame = TRUE, .precedes_merge = TRUE },
      .matches = glob_matches,
      .drops_unmatched = TRUE,
      .check_idle = check_idle_selection,
  },
  {
      .option = { "choose", PLUG_OPTION_TEXT, .argument = "GROUP=SET",
          .help = "Keep one of a group's alternative sets" },
      .filter = { "plugselect", "choose", .is_per_frame = TRUE, .precedes_merge = TRUE },
      .no_effect = "no output gets a stream that has that group",
      .matches = choice_matches,
      .is_keyed = TRUE,
      .check_idle = check_idle_selection,
  },
  {
      .option = { "character", PLUG_OPTION_TEXT, .argument = "FILE",
          .help = "Put the body and face on this .vrm, .glb or .gltf" },
      .is_for_performer = TRUE,
      .names_input = TRUE,
  },
  {
      .option = { "bone-map", PLUG_OPTION_TEXT, .argument = "FILE",
          .help = "JSON that says which node is which bone (found)" },
      .is_for_performer = TRUE,
      .names_input = TRUE,
  },
  {
      .option = { "feet", PLUG_OPTION_CHOICE, .argument = "plant|free",
          .help = "Keep feet from sliding, or limbs' directions (plant; free for .vrma)",
          .choices =
              (const PlugOptionChoice[]){ { .name = "plant" }, { .name = "free" }, { NULL } } },
      .is_for_performer = TRUE,
  },
  {
      .option = { "head", PLUG_OPTION_CHOICE, .argument = "auto|face|body",
          .help = "What turns the head, if both a face and a body can (auto)",
          .choices = (const PlugOptionChoice[]){ { .name = "auto" }, { .name = "face" },
              { .name = "body" }, { NULL } } },
      .is_for_performer = TRUE,
  },
  {
      .option = { "rate", PLUG_OPTION_RATE, .argument = "HZ",
          .help = "Resample to this many frames a second" },
      .filter = { .append = append_resampler, .get_delay = get_delay_to_tick },
      .changed_motion = "resampled",
      .check_idle = check_idle_rate,
  },
  { .option.name = NULL },
};

G_STATIC_ASSERT (G_N_ELEMENTS (cli_edit_rows) <= CLI_MAX_STEPS);

const CliEditRow *
cli_edit_row_find (const char *name)
{
  CLI_FOR_EDIT_ROWS (row) {
    if (g_str_equal (row->option.name, name))
      return row;
  }
  return NULL;
}
