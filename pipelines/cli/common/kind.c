#include "common/kind.h"

#include "exact/file.h"
#include "plm/sniff.h"
#include "plm/trailer.h"

#define APPLE_DOUBLE_MAGIC "\x00\x05\x16\x07"

gboolean
cli_is_named_as_plm (const char *path)
{
  const char *dot = strrchr (path, '.');

  return dot != NULL && g_ascii_strcasecmp (dot, ".plm") == 0;
}

static gboolean
is_plm (const PlugPlmInput *input, const char *name, GError **error)
{
  guint8 top[PLUG_PLM_SNIFF_SIZE] = { 0 };
  gsize size = MIN (sizeof top, input->size);
  g_autoptr (GBytes) index = NULL;

  if (!plug_plm_input_read_all (input, 0, top, size, error))
    return cli_is_named_as_plm (name);
  /* On some disks macOS keeps the attributes of "a.plm" in "._a.plm". */
  if (g_str_has_prefix (name, "._") && memcmp (top, APPLE_DOUBLE_MAGIC, 4) == 0)
    return FALSE;
  return cli_is_named_as_plm (name) || plug_plm_sniff (top, size) ||
      (plug_plm_trailer_read (input, &index, error) && index != NULL);
}

CliEntryKind
cli_entry_find_kind (const CliTreeEntry *entry, GError **error)
{
  g_autofree char *name = g_path_get_basename (entry->path);
  CliEntryKind kind = CLI_ENTRY_OTHER;
  PlugPlmInput input;

  if (entry->kind == CLI_TREE_LINK)
    return CLI_ENTRY_LINK;
  if (entry->kind == CLI_TREE_SPECIAL && entry->parent != NULL)
    return CLI_ENTRY_OTHER;

  gboolean is_readable = cli_tree_entry_check (entry, error);

  if (S_ISDIR (entry->status.st_mode))
    return CLI_ENTRY_FOLDER;
  if (entry->parent != NULL && name[0] == '.' && g_str_has_suffix (name, ".part"))
    return CLI_ENTRY_PARTIAL;
  if (!is_readable || !plug_input_init_file (&input, entry->path, error))
    return cli_is_named_as_plm (name) ? CLI_ENTRY_TAKE : CLI_ENTRY_OTHER;
  if (is_plm (&input, name, error))
    kind = plug_exact_sniff (&input) ? CLI_ENTRY_EXACT : CLI_ENTRY_TAKE;
  plug_plm_input_clear (&input);
  return kind;
}
