#include "input/audio-losses.h"

#include "common/report.h"
#include "input/media-file.h"

#define MIN_HOLE (2 * GST_MSECOND)           /* Matroska rounds times to a millisecond */
#define NOTABLE_SHORTFALL (30 * GST_MSECOND) /* more than one frame of MP3 */
#define MAX_WARNINGS 10                      /* `plug info` lists them all */

struct _CliLossFinder {
  GstElement *head;
  const PlugAudioDamage *damage;
  GstClockTime estimate; /* of the length, by the demuxer; or none */
  const PlugSourceStream *track;
  guint n_found;
  gboolean has_bad_packet;
  gboolean has_begun;
  gboolean has_slipped; /* a hole of unknown length has been closed up */
  GstClockTime end;     /* in running time */
};

/* Takes @warning. */
static void
add_loss (CliLossFinder *finder, GstClockTime start, GstClockTime end, char *warning)
{
  plug_source_stream_add_loss (finder->track, start, end);
  if (++finder->n_found <= MAX_WARNINGS)
    GST_ELEMENT_WARNING (finder->head, STREAM, DECODE, ("%s", warning), (NULL));
  g_free (warning);
}

static void
add_hole (CliLossFinder *finder, GstClockTime start, GstClockTime end)
{
  finder->has_slipped |= end == PLUG_NO_TIME;
  add_loss (finder, start, end,
      end == PLUG_NO_TIME ? g_strdup_printf ("it is damaged at %s, and does not say how much is "
                                             "lost there: later audio may be early",
                                cli_duration (start).text)
                          : g_strdup_printf ("it is damaged: the audio from %s to %s is lost",
                                cli_duration (start).text, cli_duration (end).text));
}

static GstPadProbeReturn
find_holes (GstPad *pad, GstPadProbeInfo *info, gpointer data)
{
  CliLossFinder *finder = data;
  const PlugAudioDamage *damage = finder->damage;
  const GstBuffer *buffer = info->data;

  if (!GST_BUFFER_PTS_IS_VALID (buffer))
    return GST_PAD_PROBE_OK;

  GstClockTime time = cli_pad_get_running_time (pad, GST_BUFFER_PTS (buffer), GST_CLOCK_TIME_NONE);
  /* An undamaged container may have a track that starts late, or pauses. */
  gboolean is_suspect = finder->has_bad_packet || damage->kind == PLUG_AUDIO_FILE_FLAC ||
      (finder->has_begun ? damage->has_holes : damage->lacks_start);

  if (!GST_CLOCK_TIME_IS_VALID (time))
    return GST_PAD_PROBE_OK;
  if (!finder->has_begun) {
    PLUG_FOR_ELEMENTS (const PlugAudioHole, hole, damage->mp3_holes)
      add_hole (finder, hole->start, hole->end);
  }
  if (is_suspect && time > finder->end + MIN_HOLE)
    add_hole (finder, finder->end, time);
  finder->has_begun = TRUE;
  finder->end = plug_span_end (time, GST_BUFFER_DURATION (buffer));
  return GST_PAD_PROBE_OK;
}

CliLossFinder *
cli_loss_finder_new (CliPipeline *pipeline, GstElement *head, const CliStream *stream)
{
  CliLossFinder *finder = g_new0 (CliLossFinder, 1);

  finder->head = head;
  finder->damage = &cli_media_file_from_source (stream->source->file)->damage;
  finder->estimate = stream->info->end;
  finder->track = stream->info;
  cli_pipeline_keep (pipeline, finder, g_free);
  cli_element_add_probe (head, "src", GST_PAD_PROBE_TYPE_BUFFER, find_holes, finder);
  return finder;
}

void
cli_loss_finder_expect_holes (CliLossFinder *finder)
{
  finder->has_bad_packet = TRUE;
}

void
cli_loss_finder_finish (CliLossFinder *finder, GstClockTime stated)
{
  const PlugAudioDamage *damage = finder->damage;
  /* For a cut file the demuxer measures only what is left, except in Matroska, whose header states
   * the full length. */
  gboolean has_estimate = GST_CLOCK_TIME_IS_VALID (finder->estimate) &&
      !(damage->is_cut && damage->kind != PLUG_AUDIO_FILE_MATROSKA);

  if (stated == 0 && has_estimate &&
      (damage->is_cut || damage->has_holes || finder->has_bad_packet))
    stated = finder->estimate;
  if (stated > finder->end + NOTABLE_SHORTFALL && !finder->has_slipped)
    add_loss (finder, finder->end, stated,
        g_strdup_printf ("it is cut short or damaged: only the first %s of its %s can be read",
            cli_duration (finder->end).text, cli_duration (stated).text));
  else if (stated == 0 && damage->is_cut)
    add_loss (finder, finder->end, PLUG_NO_TIME,
        g_strdup_printf ("it is cut short or damaged: anything after %s is lost",
            cli_duration (finder->end).text));
}
