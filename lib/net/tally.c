#include "net/tally.h"

/* Further names are counted together. */
#define MAX_NAMES 24

typedef struct {
  char name[96];
  guint64 count;
} Entry;

void
plug_tally_clear (PlugTally *tally)
{
  g_clear_pointer (&tally->entries, g_array_unref);
}

void
plug_tally_add (PlugTally *tally, const char *what, const char *remark)
{
  Entry entry = { 0 };
  guint index = 0;

  if (tally == NULL)
    return;
  if (tally->entries == NULL)
    tally->entries = g_array_new (FALSE, FALSE, sizeof (Entry));

  g_snprintf (entry.name, sizeof entry.name, "%.56s%s%s", what, *remark != '\0' ? " " : "", remark);
  for (char *at = entry.name; *at != '\0'; at++) {
    if (!g_ascii_isprint (*at))
      *at = '?';
  }

  while (index < MIN (tally->entries->len, MAX_NAMES) &&
      !g_str_equal (g_array_index (tally->entries, Entry, index).name, entry.name))
    index++;
  if (index == tally->entries->len)
    g_array_append_vals (tally->entries, index < MAX_NAMES ? &entry : &(Entry){ "others", 0 }, 1);
  g_array_index (tally->entries, Entry, index).count++;
}

char *
plug_tally_describe (const PlugTally *tally)
{
  GString *text = g_string_new (NULL);

  for (guint i = 0; tally->entries != NULL && i < tally->entries->len; i++) {
    const Entry *entry = &g_array_index (tally->entries, Entry, i);

    g_string_append_printf (text, "%s%s ", i > 0 ? ", " : "", entry->name);
    if (entry->count == 1)
      g_string_append (text, "(once)");
    else
      g_string_append_printf (text, "(%" G_GUINT64_FORMAT " times)", entry->count);
  }
  return g_string_free (text, FALSE);
}
