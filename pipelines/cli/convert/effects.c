#include "convert/effects.h"

#include "convert/casting.h"
#include "convert/coding.h"
#include "convert/edit-table.h"
#include "convert/exporter.h"
#include "sync/lip-sync.h"

/* Whether an option does anything to @stream on its way into @output, or asks for what is so. */
typedef gboolean (*Applies) (const CliPlan *plan, const CliOutput *output, const CliStream *stream);

static gboolean
has_named_format (const CliPlan *plan, const CliOutput *output, const CliStream *stream)
{
  return output->format == plan->settings->to;
}

static gboolean
has_layout (const CliPlan *plan, const CliOutput *output, const CliStream *stream)
{
  return output->format->is_container && stream->info->kind != PLUG_STREAM_AUDIO;
}

static gboolean
is_coded (const CliPlan *plan, const CliOutput *output, const CliStream *stream)
{
  return stream->info->kind == PLUG_STREAM_ANIMATION &&
      ((output->format->form.flags & PLUG_FORM_FITS_KEYS) ||
          (output->format->is_container && !plan->settings->plume_layout));
}

static gboolean
is_fitted (const CliPlan *plan, const CliOutput *output, const CliStream *stream)
{
  return stream->info->kind == PLUG_STREAM_ANIMATION && output->format->is_container &&
      !plan->settings->plume_layout && !cli_stream_can_be_copied (plan->settings, stream);
}

static gboolean
can_be_lossless (const CliPlan *plan, const CliOutput *output, const CliStream *stream)
{
  if (stream->info->kind == PLUG_STREAM_AUDIO &&
      plan->settings->coding.audio_codec == CLI_AUDIO_OPUS)
    return FALSE;
  return !cli_format_is_lossy (output->format);
}

static gboolean
has_audio_codec (const CliPlan *plan, const CliOutput *output, const CliStream *stream)
{
  CliAudioCodec codec = output->format->audio_codec;

  return stream->info->kind == PLUG_STREAM_AUDIO &&
      (codec == CLI_AUDIO_AUTO || codec == plan->settings->coding.audio_codec);
}

static gboolean
has_mouth_and_voice (const CliPlan *plan)
{
  gboolean has_mouth = FALSE;
  gboolean has_voice = FALSE;

  PLUG_FOR_POINTERS (const CliStream, stream, plan->streams) {
    has_mouth |= stream->info->header != NULL && plug_lip_sync_has_mouth (stream->info->header);
    has_voice |= stream->info->kind == PLUG_STREAM_AUDIO;
  }
  return has_mouth && has_voice;
}

/* An offset of 0, or one that is estimated, may rightly move nothing. */
static gboolean
is_moved (const CliPlan *plan, const CliOutput *output, const CliStream *stream)
{
  gboolean must_move = FALSE;

  PLUG_FOR_ELEMENTS (const CliOffset, offset, plan->settings->offsets)
    must_move |= offset->is_auto ? !has_mouth_and_voice (plan) : offset->amount != 0;
  /* A shift that only aligns timecodes does not come from --offset. */
  return !must_move ||
      stream->edit.shift !=
      (stream->info->kind == PLUG_STREAM_AUDIO ? 0 : stream->edit.clock_shift);
}

static gboolean
has_two_clocks (const CliPlan *plan, const CliOutput *output, const CliStream *stream)
{
  return plan->n_clocks > 1;
}

#define NOT_CODED \
  "only animation in .plm (not in PLUME's layout), .glb, .vrma and --to curves is coded"

/* The options that are neither filters nor a format's. --start and --end always apply. */
static const struct {
  const char *option;
  Applies applies;
  const char *otherwise;
} rules[] = {
  { "to", has_named_format, "every output is named as audio or video of another format" },
  { "offset", is_moved,
      "it moves animation against the other streams, and nothing in the outputs moves" },
  { "align", has_two_clocks,
      "it is for two or more inputs that have timecodes or a time reference" },
  { "layout", has_layout, "it is for animation in a .plm, and no output has any" },
  { "tolerance", is_coded, NOT_CODED },
  { "distance-tolerance", is_coded, NOT_CODED },
  { "lossless", can_be_lossless, "Opus and video are always lossy" },
  { "effort", is_fitted,
      "it is for animation that is coded in Plug's layout of a .plm, and not for what is copied or "
      "exported" },
  { "audio-codec", has_audio_codec, "it is for audio in a .plm, and no output has any" },
};

/* With a @row, whether any stream of an output has its step. */
static gboolean
applies_to_any (const CliPlan *plan, Applies applies, const CliEditRow *row)
{
  PLUG_FOR_POINTERS (const CliOutput, output, plan->outputs) {
    PLUG_FOR_POINTERS (const CliStream, stream, output->inputs) {
      if (row != NULL ? cli_edit_find (&stream->edit, row->option.name) != NULL
                      : applies (plan, output, stream))
        return TRUE;
    }
  }
  return FALSE;
}

/* For an option of a format, which the reader of an input or the writer of an output may apply. */
static char *
dup_format_complaint (const CliPlan *plan, const char *name)
{
  const CliSource *source = g_ptr_array_index (plan->sources, 0);
  const CliOutput *output = g_ptr_array_index (plan->outputs, 0);

  PLUG_FOR_POINTERS (const CliSource, any, plan->sources) {
    if (plug_source_why_ignored (any->file, name) == NULL)
      return NULL;
  }
  for (guint i = 0; i < plan->outputs->len; i++) {
    if (cli_output_why_ignored (plan->settings, g_ptr_array_index (plan->outputs, i), name) == NULL)
      return NULL;
  }

  const char *reason = cli_output_why_ignored (plan->settings, output, name);

  if (g_hash_table_contains (plan->settings->writer_options, name))
    return g_strdup_printf ("--%s has no effect on %s: %s", name, output->file->path, reason);
  return g_strdup_printf ("--%s has no effect on %s (%s), nor on %s (%s)", name, source->label,
      plug_source_why_ignored (source->file, name), output->file->path, reason);
}

/* @option is as below. An output that holds a performer has the more telling reason. */
static char *
dup_performer_complaint (const CliPlan *plan, const char *name, const char *option)
{
  const char *reason = NULL;

  PLUG_FOR_POINTERS (const CliOutput, output, plan->outputs) {
    const char *own = cli_output_why_not_retargeted (plan->settings, output, name);

    if (own == NULL)
      return NULL;
    if (reason == NULL || output->cast != NULL)
      reason = own;
  }
  return g_strdup_printf ("%s has no effect: %s", option, reason);
}

/* @option is as "--rate 24". Returns NULL if it takes effect. */
static char *
dup_complaint (const CliPlan *plan, const char *option)
{
  g_autofree char *name = g_strndup (option + 2, strcspn (option + 2, " "));
  const CliEditRow *row = cli_edit_row_find (name);

  if (g_hash_table_contains (plan->settings->writer_options, name))
    return dup_format_complaint (plan, name);
  if (row != NULL && row->is_for_performer)
    return dup_performer_complaint (plan, name, option);
  if (row != NULL && !applies_to_any (plan, NULL, row))
    return row->no_effect != NULL
        ? g_strdup_printf ("%s has no effect: %s", option, row->no_effect)
        : g_strdup_printf ("%s has no effect: it is for %s, and no output gets any", option,
              row->kind == PLUG_STREAM_AUDIO ? "audio" : "animation");
  for (guint i = 0; i < G_N_ELEMENTS (rules); i++) {
    if (g_str_equal (name, rules[i].option) && !applies_to_any (plan, rules[i].applies, NULL))
      return g_strdup_printf ("%s has no effect: %s", option, rules[i].otherwise);
  }
  return NULL;
}

GHashTable *
cli_effects_new (void)
{
  return g_hash_table_new_full (g_str_hash, g_str_equal, g_free, g_free);
}

/* One plan in which an option takes effect is enough. Otherwise the first complaint is kept. */
void
cli_effects_add (GHashTable *effects, const char *option, char *complaint)
{
  if (complaint == NULL || !g_hash_table_contains (effects, option))
    g_hash_table_insert (effects, g_strdup (option), complaint);
  else
    g_free (complaint);
}

void
cli_effects_add_plan (GHashTable *effects, const CliPlan *plan)
{
  for (char **option = plan->settings->given; *option != NULL; option++)
    cli_effects_add (effects, *option, dup_complaint (plan, *option));
  PLUG_FOR_POINTERS (const PlugOption, option, plan->settings->hints.options)
    cli_effects_add (effects, option->name, dup_format_complaint (plan, option->name));
}

void
cli_effects_add_verbatim (GHashTable *effects, const CliSettings *settings)
{
  for (char **option = settings->given; *option != NULL; option++)
    cli_effects_add (effects, *option, NULL);
  PLUG_FOR_POINTERS (const PlugOption, option, settings->hints.options) {
    cli_effects_add (effects, option->name,
        settings->copy
            ? g_strdup_printf ("--%s has no effect: --copy keeps the stored options", option->name)
            : NULL);
  }
}

gboolean
cli_effects_check (GHashTable *effects, GError **error)
{
  GHashTableIter iter;
  gpointer complaint = NULL;

  g_hash_table_iter_init (&iter, effects);
  while (g_hash_table_iter_next (&iter, NULL, &complaint)) {
    if (complaint != NULL)
      return cli_usage_error (error, "%s", (char *) complaint);
  }
  return TRUE;
}
