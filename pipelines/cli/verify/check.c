#include "verify/check.h"

#include "base/containers.h"

static void
source_clear (gpointer source)
{
  g_free (((CliSourceCheck *) source)->detail);
}

static void
lost_time_clear (gpointer lost)
{
  g_free (((CliLostTime *) lost)->stream);
}

CliCheck *
cli_check_new (const CliTreeEntry *entry)
{
  CliCheck *check = g_new0 (CliCheck, 1);

  check->entry = entry;
  check->sources = plug_array_new (sizeof (CliSourceCheck), source_clear);
  check->faults = g_ptr_array_new_with_free_func (g_free);
  check->lost = plug_array_new (sizeof (CliLostTime), lost_time_clear);
  return check;
}

void
cli_check_free (CliCheck *check)
{
  g_array_unref (check->sources);
  g_ptr_array_unref (check->faults);
  g_array_unref (check->lost);
  g_free (check->clash);
  g_free (check);
}

void
cli_check_add_source (CliCheck *check, const CliTreeEntry *source)
{
  const CliSourceCheck added = { source, .match = CLI_MATCH_MISSING };

  g_array_append_val (check->sources, added);
  check->lacks_source = FALSE;
}

void
cli_check_add_fault (CliCheck *check, GError *error)
{
  g_ptr_array_add (check->faults, g_strdup (error->message));
  g_error_free (error);
}

void
cli_source_check_set (CliSourceCheck *source, CliMatch match, const char *detail)
{
  g_free (source->detail);
  source->detail = g_strdup (detail);
  source->match = match;
}

gboolean
cli_check_is_named_after (const CliCheck *check, const CliSourceCheck *source, const char *suffix)
{
  g_autofree char *own = g_path_get_basename (check->entry->path);
  g_autofree char *name = g_path_get_basename (source->entry->path);

  return g_str_has_prefix (own, name) && g_str_equal (own + strlen (name), suffix);
}
