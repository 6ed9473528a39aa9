#include "formats/markers/section.h"

#include "base/containers.h"

#include <string.h>

static void
field_clear (gpointer data)
{
  PlugMarkerField *field = data;

  g_free (field->object);
  g_free (field->label);
}

/* A scalar that is not a node's is named OBJECT.LABEL. */
static void
add_field (GArray *fields, const PlugHeader *header, const PlugProperty *property, guint part)
{
  const PlugMarkerField *last =
      fields->len > 0 ? &g_array_index (fields, PlugMarkerField, fields->len - 1) : NULL;
  const PlugNode *node = property->node != PLUG_NONE ? &header->nodes[property->node] : NULL;
  const char *dot = node == NULL ? strrchr (property->name, '.') : NULL;
  PlugMarkerField field = { .property = property, .node = node, .part = part };

  field.object = node != NULL ? g_strdup (node->name)
                              : g_strndup (property->name, dot != NULL ? dot - property->name : 0);
  field.label = g_strdup (dot != NULL ? dot + 1 : property->name);
  field.begins_object =
      last == NULL || last->node != node || !g_str_equal (last->object, field.object);
  field.object_number = (last != NULL ? last->object_number : 0) + field.begins_object;
  g_array_append_val (fields, field);
}

static void
add_property (GArray *fields, const PlugHeader *header, int index)
{
  if (index == PLUG_NONE)
    return;
  for (guint part = 0; part < plug_kind_width (header->properties[index].kind); part++)
    add_field (fields, header, &header->properties[index], part);
}

/* Adds the scalars of @node from @next on, and returns the place of the first that is left. */
static guint
add_scalars (GArray *fields, const PlugHeader *header, const GArray *scalars, guint next, int node)
{
  for (; next < scalars->len; next++) {
    int index = g_array_index (scalars, int, next);

    if (header->properties[index].node != node)
      break;
    add_property (fields, header, index);
  }
  return next;
}

static int
compare_by_node (gconstpointer a, gconstpointer b, gpointer user_data)
{
  const PlugProperty *properties = user_data;

  return properties[*(const int *) a].node - properties[*(const int *) b].node;
}

GArray *
plug_marker_list_fields (const PlugHeader *header, const PlugMarkerLayout *layout)
{
  GArray *fields = plug_array_new (sizeof (PlugMarkerField), field_clear);
  g_autoptr (GArray) scalars = g_array_new (FALSE, FALSE, sizeof (int));

  for (int i = 0; i < (int) header->n_properties; i++) {
    if (header->properties[i].kind == PLUG_KIND_SCALAR)
      g_array_append_val (scalars, i);
  }
  g_array_sort_with_data (scalars, compare_by_node, header->properties);

  guint next = add_scalars (fields, header, scalars, 0, PLUG_NONE);

  for (int i = 0; i < (int) header->n_nodes; i++) {
    if (layout->scalars_first)
      next = add_scalars (fields, header, scalars, next, i);
    add_property (fields, header, header->nodes[i].rotation);
    add_property (fields, header, header->nodes[i].translation);
    next = add_scalars (fields, header, scalars, next, i);
  }
  return fields;
}

gboolean
plug_marker_has_only_positions (const PlugHeader *header)
{
  return plug_header_count_kind (header, PLUG_KIND_SCALAR) == 0 &&
      plug_header_count_kind (header, PLUG_KIND_ROTATION) == 0;
}

/* Unlike an export, it puts no apostrophe ahead of a name: this is the name that the file had. */
void
plug_marker_append_cell (GString *text, const PlugMarkerSection *section, const char *cell)
{
  g_autoptr (GString) quoted = g_string_new (cell);

  if (g_string_replace (quoted, "\"", "\"\"", 0) > 0 || strpbrk (quoted->str, ",\t") != NULL)
    g_string_append_c (g_string_prepend_c (quoted, '"'), '"');
  g_string_append_c (text, section->layout->delimiter);
  g_string_append (text, quoted->str);
}

void
plug_marker_append_heading (
    GString *text, const PlugMarkerSection *section, const char *start, PlugMarkerCellFunc dup_cell)
{
  g_string_append (text, start);
  PLUG_FOR_ELEMENTS (const PlugMarkerField, field, section->fields) {
    g_autofree char *cell = dup_cell (section, field);

    plug_marker_append_cell (text, section, cell);
  }
  g_string_append_c (text, '\n');
}

char *
plug_marker_dup_name_once (const PlugMarkerSection *section, const PlugMarkerField *field)
{
  return field->begins_object ? g_strdup (field->object) : NULL;
}
