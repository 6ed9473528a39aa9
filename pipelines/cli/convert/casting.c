#include "convert/casting.h"

#include "base/error.h"
#include "base/unique-name.h"
#include "common/report.h"
#include "rig/find/find.h"

#define NOT_A_PERFORMER "has no face and is not a humanoid"

gboolean
cli_output_takes_performer (const CliSettings *settings, const CliOutput *output)
{
  return output->format->is_humanoid ||
      (settings->retargeting.character != NULL && output->format->animation != CLI_HOLDS_NONE);
}

gboolean
cli_settings_hold_one_stream (const CliSettings *settings, const CliFormat *format)
{
  return cli_format_holds_one_stream (format) ||
      (format->holds_character && settings->retargeting.character != NULL);
}

static gboolean
is_same_performer (gconstpointer a, gconstpointer b)
{
  const CliStream *first = a;
  const CliStream *second = b;

  return first->parts->len == second->parts->len &&
      memcmp (first->parts->pdata, second->parts->pdata, first->parts->len * sizeof (gpointer)) ==
      0 &&
      g_strcmp0 (cli_edit_get (&first->edit, "map-character"),
          cli_edit_get (&second->edit, "map-character")) == 0 &&
      g_strcmp0 (cli_edit_get (&first->edit, "feet"), cli_edit_get (&second->edit, "feet")) == 0;
}

/* The name of its file may be that of a stream that is not a part of it. */
static void
make_name_unique (const CliPlan *plan, CliStream *performer)
{
  g_autoptr (GHashTable) names = plug_name_set_new ();
  g_autofree char *wanted = performer->name;

  PLUG_FOR_POINTERS (const CliStream, stream, plan->streams) {
    if (!g_ptr_array_find (performer->parts, stream, NULL))
      plug_unique_name (names, stream->name);
  }
  performer->name = g_strdup (plug_unique_name (names, wanted));
}

/* Outputs that get the same performer share it, so that it is retargeted once. */
static void
add_performer (CliPlan *plan, CliOutput *output, CliStream *body, CliStream *face)
{
  CliRetargeting retargeting = plan->settings->retargeting;

  retargeting.maps_character = output->cast->maps_character;

  /* Legs that are bent for one character would be wrong on the others that the file plays on. */
  if (output->format->is_humanoid && retargeting.feet == NULL)
    retargeting.feet = "free";

  CliStream *performer = cli_performer_new (body, face, &retargeting);
  guint index = plan->performers->len;

  make_name_unique (plan, performer);
  if (g_ptr_array_find_with_equal_func (plan->performers, performer, is_same_performer, &index))
    cli_performer_free (performer);
  else
    g_ptr_array_add (plan->performers, performer);
  g_ptr_array_add (output->streams, g_ptr_array_index (plan->performers, index));
}

static CliStream *
first_or_null (const GPtrArray *streams)
{
  return streams->len > 0 ? g_ptr_array_index (streams, 0) : NULL;
}

static gboolean
add_performers (CliPlan *plan, CliOutput *output, GError **error)
{
  const CliCast *cast = output->cast;
  /* A batch makes a file of each stream, unless faces would have to be paired with bodies. */
  gboolean is_split = plan->settings->out_dir != NULL && !output->is_picked &&
      cli_settings_hold_one_stream (plan->settings, output->format) &&
      (cast->bodies->len == 0) != (cast->faces->len == 0);

  if (is_split) {
    PLUG_FOR_POINTERS (CliStream, body, cast->bodies)
      add_performer (plan, output, body, NULL);
    PLUG_FOR_POINTERS (CliStream, face, cast->faces)
      add_performer (plan, output, NULL, face);
    return TRUE;
  }
  if (!cli_cast_check_one (cast, error))
    return FALSE;
  add_performer (plan, output, first_or_null (cast->bodies), first_or_null (cast->faces));
  return TRUE;
}

/* Only a container keeps the streams that are neither a body nor a face. */
static gboolean
leave_out_others (CliOutput *output, GError **error)
{
  const CliCast *cast = output->cast;

  for (guint i = 0; i < cast->others->len && !output->format->is_container; i++) {
    CliStream *stream = g_ptr_array_index (cast->others, i);

    if (output->is_picked)
      return plug_fail (error, PLUG_ERROR_UNSUPPORTED,
          "%s: it cannot hold %s, which " NOT_A_PERFORMER ": %s", output->file->path, stream->name,
          (const char *) g_ptr_array_index (cast->reasons, i));
    g_ptr_array_remove (output->inputs, stream);
  }
  return TRUE;
}

static gboolean
is_character (const CliSource *source)
{
  const PlugFormat *format = source->format;
  PlugHumanoid humanoid;

  return format != NULL && format->is_still != NULL && source->streams->len == 1 &&
      format->is_still (source->path) &&
      plug_humanoid_find (((const CliStream *) source->streams->pdata[0])->info->header, NULL, NULL,
          &humanoid, NULL);
}

gboolean
cli_plan_check_for_character (const CliPlan *plan, const CliOutput *output, GError **error)
{
  const CliSource *character = NULL;
  gboolean has_take = FALSE;

  if (plan->sources->len < 2 || output->is_picked || plan->settings->out_dir != NULL ||
      plan->settings->retargeting.character != NULL || output->format->animation == CLI_HOLDS_NONE)
    return TRUE;
  PLUG_FOR_POINTERS (const CliSource, source, plan->sources) {
    g_autoptr (GPtrArray) animation = cli_streams_of_kind (source->streams, PLUG_STREAM_ANIMATION);

    if (is_character (source))
      character = source;
    else
      has_take |= animation->len > 0;
  }
  if (character == NULL || !has_take)
    return TRUE;

  g_autofree char *quoted = g_shell_quote (character->path);

  return cli_usage_error (error,
      "%s is a character with no animation; to put the take on it, write --character %s. To keep "
      "its still skeleton beside the take, pick the streams with --stream",
      character->path, quoted);
}

gboolean
cli_plan_cast (CliPlan *plan, CliOutput *output, GError **error)
{
  g_autoptr (GPtrArray) animation = cli_streams_of_kind (output->inputs, PLUG_STREAM_ANIMATION);

  if (animation->len > 0 && cli_output_takes_performer (plan->settings, output)) {
    output->cast = cli_cast_new (animation, &plan->settings->retargeting, error);
    if (output->cast == NULL || !add_performers (plan, output, error) ||
        !leave_out_others (output, error))
      return FALSE;
  }
  PLUG_FOR_POINTERS (CliStream, stream, output->inputs) {
    if (output->cast == NULL || stream->info->kind != PLUG_STREAM_ANIMATION ||
        g_ptr_array_find (output->cast->others, stream, NULL))
      g_ptr_array_add (output->streams, stream);
  }
  return TRUE;
}

const char *
cli_output_why_not_retargeted (
    const CliSettings *settings, const CliOutput *output, const char *option)
{
  const CliRetargeting *retargeting = &settings->retargeting;
  const CliCast *cast = output->cast;

  if (cast == NULL)
    return retargeting->character != NULL ? "it is for animation, and no output gets any"
                                          : "it goes with --character, or with a .vrma output";
  if (g_str_equal (option, "feet") && retargeting->character == NULL &&
      g_strcmp0 (retargeting->feet, "plant") == 0)
    return "feet are planted for the legs of one character, and there is no --character";
  return cli_cast_why_ignored (cast, retargeting, option);
}

void
cli_output_warn_of_uncast (const CliOutput *output)
{
  for (guint i = 0; output->cast != NULL && i < output->cast->others->len; i++) {
    const CliStream *stream = g_ptr_array_index (output->cast->others, i);
    const char *reason = g_ptr_array_index (output->cast->reasons, i);

    if (output->format->is_container)
      cli_note ("%s: %s is kept as it is, since it " NOT_A_PERFORMER ": %s", output->file->path,
          stream->name, reason);
    else
      cli_warn ("%s: %s is left out, since it " NOT_A_PERFORMER ": %s", output->file->path,
          stream->name, reason);
  }
}

void
cli_plan_note_map_guess (const CliPlan *plan)
{
  PLUG_FOR_POINTERS (const CliOutput, output, plan->outputs) {
    if (output->cast != NULL && cli_cast_note_guess (output->cast, &plan->settings->retargeting))
      return;
  }
}
