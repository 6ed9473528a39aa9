#include "convert/routes.h"

#include "base/error.h"
#include "model/names.h"
#include "take/reader.h"
#include "take/tables.h"

static CliCapacity
capacity_for (const CliFormat *format, PlugPlmKind kind)
{
  if (kind == PLUG_PLM_SAMPLES)
    return format->id == CLI_FORMAT_PLM ? CLI_HOLDS_MANY : CLI_HOLDS_NONE;
  return kind == PLUG_PLM_AUDIO ? format->audio : format->animation;
}

static gboolean
holds_one_stream (const CliFormat *format)
{
  return format->animation == CLI_HOLDS_ONE || format->audio == CLI_HOLDS_ONE;
}

/* Gives @output the table @name, if there is one. Adds the names of the others to @others. */
static gboolean
find_table (
    const CliPlan *plan, const char *name, CliOutput *output, GString *others, GError **error)
{
  for (guint i = 0; i < plan->streams->len && output->table == NULL; i++) {
    CliStream *stream = g_ptr_array_index (plan->streams, i);

    if (stream->kind != PLUG_PLM_SAMPLES)
      continue;

    g_autoptr (PlugTableList) list = cli_stream_list_tables (stream, error);

    if (list == NULL)
      return FALSE;
    for (guint j = 0; j < list->tables->len && output->table == NULL; j++) {
      const PlugTable *table = g_ptr_array_index (list->tables, j);

      g_string_append_printf (others, ", %s", table->name);
      if (g_str_equal (table->name, name)) {
        output->table = g_strdup (name);
        g_ptr_array_add (output->streams, stream);
      }
    }
  }
  return TRUE;
}

static gboolean
route_table (const CliPlan *plan, CliOutput *output, const char *name, GError **error)
{
  g_autofree char *streams = cli_streams_dup_names (plan->streams);
  g_autoptr (GString) names = g_string_new (streams);

  if (!find_table (plan, name, output, names, error))
    return FALSE;
  if (output->table == NULL)
    return plug_fail (error, PLUG_ERROR_NOT_FOUND, "there is no stream '%s'; the streams are: %s",
        name, names->str);
  if (output->format->id != CLI_FORMAT_CSV)
    return plug_fail (error, PLUG_ERROR_UNSUPPORTED, "%s: %s is a table, which only CSV can hold",
        output->file->path, name);
  return TRUE;
}

static gboolean
route_named (
    const CliPlan *plan, GPtrArray *selected, CliOutput *output, const char *name, GError **error)
{
  CliStream *stream = cli_streams_find (plan->streams, name);

  if (stream == NULL)
    return route_table (plan, output, name, error);
  if (capacity_for (output->format, stream->kind) == CLI_HOLDS_NONE)
    return plug_fail (error, PLUG_ERROR_UNSUPPORTED, "%s: the %s format cannot hold the stream %s",
        output->file->path, output->format->name, stream->name);
  if (!g_ptr_array_find (selected, stream, NULL))
    return plug_fail (
        error, PLUG_ERROR_NOT_FOUND, "--select matches nothing in the stream %s", stream->name);
  if (!g_ptr_array_find (output->streams, stream, NULL))
    g_ptr_array_add (output->streams, stream);
  return TRUE;
}

static gboolean
suits (const CliFormat *format, const PlugHeader *header)
{
  if (format->id == CLI_FORMAT_BVH)
    return header->n_nodes > 0;
  for (guint i = 0; i < header->n_properties; i++) {
    if (plug_face_find (header->properties[i].name) != PLUG_NONE)
      return TRUE;
  }
  return FALSE;
}

/* BVH is for skeletons and Live Link for faces, which often leaves no choice to make. */
static gboolean
keep_suitable (CliOutput *output, GError **error)
{
  CliFormatId id = output->format->id;

  if (output->streams->len < 2 || (id != CLI_FORMAT_BVH && id != CLI_FORMAT_LIVELINK))
    return TRUE;
  for (guint i = output->streams->len; i-- > 0;) {
    CliStream *stream = g_ptr_array_index (output->streams, i);

    if (!cli_stream_peek_header (stream, error))
      return FALSE;
    if (!suits (output->format, stream->header))
      g_ptr_array_remove_index (output->streams, i);
  }
  return TRUE;
}

static gboolean
has_animation (const CliOutput *output)
{
  for (guint i = 0; i < output->streams->len; i++) {
    if (((const CliStream *) g_ptr_array_index (output->streams, i))->kind == PLUG_PLM_ANIMATION)
      return TRUE;
  }
  return FALSE;
}

static gboolean
check_fit (const CliPlan *plan, const CliOutput *output, GError **error)
{
  const CliFormat *format = output->format;
  const char *path = output->file->path;
  g_autofree char *all = cli_streams_dup_names (plan->streams);
  g_autofree char *given = cli_streams_dup_names (output->streams);

  if (format->id == CLI_FORMAT_PLM)
    return TRUE;
  if (output->streams->len == 0 || (format->id == CLI_FORMAT_WEBM && !has_animation (output)))
    return plug_fail (error, PLUG_ERROR_NOT_FOUND,
        "%s: there is no %s that the %s format can hold; the streams are: %s", path,
        format->animation != CLI_HOLDS_NONE ? "animation" : "audio", format->name, all);
  if (holds_one_stream (format) && output->streams->len > 1)
    return cli_usage_error (error,
        "%s: the %s format holds one stream; put --stream ahead of its -o, with one of: %s", path,
        format->name, given);
  return TRUE;
}

gboolean
cli_plan_route (
    const CliPlan *plan, GPtrArray *selected, CliOutput *output, GStrv names, GError **error)
{
  if (names[0] != NULL) {
    for (char **name = names; *name != NULL; name++) {
      if (output->table != NULL)
        return cli_usage_error (error, "%s holds one table", output->file->path);
      if (!route_named (plan, selected, output, *name, error))
        return FALSE;
    }
    return check_fit (plan, output, error);
  }

  for (guint i = 0; i < selected->len; i++) {
    CliStream *stream = g_ptr_array_index (selected, i);

    if (capacity_for (output->format, stream->kind) != CLI_HOLDS_NONE)
      g_ptr_array_add (output->streams, stream);
  }
  return keep_suitable (output, error) && check_fit (plan, output, error);
}
