#include "input/hints.h"

#include "common/options.h"

/* Where the parser leaves one option. */
typedef struct {
  const PlugOption *option;
  char *text;
  gboolean flag;
} Slot;

static void
add_slots (GArray *slots, GHashTable *names, const PlugOptionTable *table)
{
  PLUG_FOR_OPTIONS (option, table) {
    Slot slot = { .option = option };

    if (option->help != NULL && g_hash_table_add (names, (gpointer) option->name))
      g_array_append_val (slots, slot);
  }
}

static void
slot_clear (gpointer slot)
{
  g_free (((Slot *) slot)->text);
}

static GArray *
add_options (GOptionContext *context)
{
  g_autoptr (GHashTable) names = g_hash_table_new (g_str_hash, g_str_equal);
  GArray *slots = plug_array_new (sizeof (Slot), slot_clear);

  for (const PlugFormat *const *format = plug_formats; *format != NULL; format++)
    add_slots (slots, names, &(*format)->read_options);
  add_slots (slots, names, &plug_reader_options);

  PLUG_FOR_ELEMENTS (Slot, slot, slots) {
    const PlugOption *option = slot->option;
    gboolean is_flag = option->type == PLUG_OPTION_FLAG;
    const GOptionEntry entries[] = {
      { option->name, 0, 0, is_flag ? G_OPTION_ARG_NONE : G_OPTION_ARG_FILENAME,
          is_flag ? (gpointer) &slot->flag : (gpointer) &slot->text, option->help,
          option->argument },
      G_OPTION_ENTRY_NULL,
    };

    g_option_context_add_main_entries (context, entries, NULL);
  }
  return slots;
}

GStrv
cli_hints_parse (CliHints *hints, GOptionContext *context, char **arguments,
    const char *const *repeatable, GError **error)
{
  g_autoptr (GArray) slots = add_options (context);
  g_auto (GStrv) operands = cli_parse_options (context, arguments, repeatable, error);

  if (operands == NULL)
    return NULL;
  hints->options = g_ptr_array_new ();
  hints->values = g_hash_table_new_full (g_str_hash, g_str_equal, NULL, g_free);
  PLUG_FOR_ELEMENTS (const Slot, slot, slots) {
    if (!slot->flag && slot->text == NULL)
      continue;

    char *text = plug_option_normalise (slot->option, slot->flag ? "true" : slot->text, error);

    if (text == NULL)
      return NULL;
    g_ptr_array_add (hints->options, (gpointer) slot->option);
    g_hash_table_insert (hints->values, (gpointer) slot->option->name, text);
  }
  return g_steal_pointer (&operands);
}

void
cli_hints_clear (CliHints *hints)
{
  g_clear_pointer (&hints->options, g_ptr_array_unref);
  g_clear_pointer (&hints->values, g_hash_table_unref);
}

void
cli_element_set_option (GstElement *element, const char *name, const char *value)
{
  /* GStreamer's parser would take quotes and backslashes out of a string. */
  if (G_IS_PARAM_SPEC_STRING (g_object_class_find_property (G_OBJECT_GET_CLASS (element), name)))
    g_object_set (element, name, value, NULL);
  else
    gst_util_set_object_arg (G_OBJECT (element), name, value);
}
