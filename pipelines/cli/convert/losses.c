#include "convert/losses.h"

#include "base/error.h"
#include "common/report.h"
#include "plm/loss.h"

/* `plug info` lists them all. */
#define MAX_SPANS 10

/* The end of the last line, as it is put together. */
typedef struct {
  GString *text;
  const CliStream *last;
  guint n_spans;
} LostLine;

/* Whether @loss is in a part of @stream that an output gets. */
static gboolean
is_missed (const CliPlan *plan, const CliStream *stream, const PlugPlmLoss *loss)
{
  const CliEdit *edit = &stream->edit;

  return cli_plan_uses (plan, stream) &&
      (loss->end == PLUG_NO_TIME || (gint64) loss->end + edit->shift > (gint64) edit->start) &&
      (edit->end == PLUG_NO_TIME || (gint64) loss->start + edit->shift < (gint64) edit->end);
}

static gboolean
is_all_lost (const PlugSourceStream *stream)
{
  guint64 lost_until = 0;

  /* Samples with no time are only the declarations at the start of a recording. */
  if (stream->stored != NULL)
    return stream->stored->n_frames == 0 || stream->stored->start == PLUG_NO_TIME;
  PLUG_FOR_ELEMENTS (const PlugPlmLoss, loss, stream->losses) {
    if (loss->start <= lost_until)
      lost_until = MAX (lost_until, loss->end);
  }
  return lost_until > 0 && lost_until >= stream->end;
}

static gboolean
has_anything_left (const CliPlan *plan, const CliSource *source)
{
  PLUG_FOR_POINTERS (const CliStream, stream, source->streams) {
    if (cli_plan_uses (plan, stream) && !is_all_lost (stream->info))
      return TRUE;
  }
  return cli_source_has_unknown (source);
}

static gboolean
fail_with_nothing_left (const CliSource *source, GError **error)
{
  return plug_fail (error, PLUG_ERROR_INVALID,
      "%s: it is cut or damaged, and nothing is left to convert", source->label);
}

gboolean
cli_plan_check_remains (const CliPlan *plan, GError **error)
{
  const CliSource *source = g_ptr_array_index (plan->sources, 0);

  return plan->streams->len > 0 || source->file->plm == NULL ||
      source->file->plm->faults->len == 0 || cli_source_has_unknown (source) ||
      fail_with_nothing_left (source, error);
}

static void
append_loss (LostLine *line, const CliStream *stream, const PlugPlmLoss *loss)
{
  if (line->n_spans++ >= MAX_SPANS)
    return;
  if (line->last == stream)
    g_string_append (line->text, " and");
  else
    g_string_append_printf (
        line->text, "%s %s", line->last != NULL ? "," : "; lost:", stream->info->name);
  if (loss->end == PLUG_NO_TIME)
    g_string_append_printf (line->text, " anything after %s", cli_duration (loss->start).text);
  else
    g_string_append_printf (line->text, " from %s to %s", cli_duration (loss->start).text,
        cli_duration (loss->end).text);
  line->last = stream;
}

/* @stored are the losses of all its streams if @source is a .plm, and otherwise NULL. */
static void
append_losses (LostLine *line, const CliPlan *plan, const CliSource *source, const GArray *stored)
{
  PLUG_FOR_POINTERS (const CliStream, stream, source->streams) {
    const GArray *losses = stored != NULL ? stored : stream->info->losses;

    PLUG_FOR_ELEMENTS (const PlugPlmLoss, loss, losses) {
      if (loss->stream == stream->info->stored && is_missed (plan, stream, loss))
        append_loss (line, stream, loss);
    }
  }
}

gboolean
cli_plan_find_losses (CliPlan *plan, GError **error)
{
  g_autoptr (GString) text = g_string_new (NULL);
  LostLine line = { .text = text };

  PLUG_FOR_POINTERS (CliSource, source, plan->sources) {
    PlugPlmFile *plm = source->file->plm;
    g_autoptr (GArray) stored =
        plm != NULL ? plug_plm_file_find_lost_times (plm, NULL, error) : NULL;

    if (plm != NULL && stored == NULL) {
      g_prefix_error (error, "%s: ", source->label);
      return FALSE;
    }
    if ((plm != NULL ? plm->faults->len > 0 : source->file->exact != NULL) &&
        plan->sources->len == 1 && !has_anything_left (plan, source))
      return fail_with_nothing_left (source, error);

    guint n_earlier_spans = line.n_spans;

    append_losses (&line, plan, source, stored);
    source->has_losses = line.n_spans > n_earlier_spans;
  }
  if (line.n_spans > MAX_SPANS)
    g_string_append_printf (text, ", and %u more that `plug info` lists", line.n_spans - MAX_SPANS);
  g_free (plan->lost);
  plan->lost = g_strdup (text->str);
  return TRUE;
}
