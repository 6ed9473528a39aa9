#include "base/unique-name.h"

/* Each name maps to the last number tried for it, so that many namesakes take linear time. */
GHashTable *
plug_name_set_new (void)
{
  return g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);
}

const char *
plug_unique_name (GHashTable *taken, const char *name)
{
  guint number = GPOINTER_TO_UINT (g_hash_table_lookup (taken, name));
  char *unique = NULL;

  if (number == 0) {
    unique = g_strdup (name);
  } else {
    do {
      g_free (unique);
      unique = g_strdup_printf ("%s#%u", name, ++number);
    } while (g_hash_table_contains (taken, unique));
    g_hash_table_insert (taken, g_strdup (name), GUINT_TO_POINTER (number));
  }
  g_hash_table_insert (taken, unique, GUINT_TO_POINTER (1));
  return unique;
}
