#include "fixtures.h"

#include <string.h>

int
add_joint (PlugHeader *header, const char *name, int parent, float height, const char *moves)
{
  PlugTransform rest = PLUG_TRANSFORM_IDENTITY;

  rest.translation[1] = height;

  int node = plug_header_add_node (header, name, parent, &rest);

  if (strchr (moves, 't') != NULL)
    plug_header_add_motion (header, node, PLUG_KIND_TRANSLATION);
  if (strchr (moves, 'r') != NULL)
    plug_header_add_motion (header, node, PLUG_KIND_ROTATION);
  if (strchr (moves, 's') != NULL)
    plug_header_add_motion (header, node, PLUG_KIND_SCALE);
  if (strchr (moves, 'a') != NULL)
    plug_header_add_value (header, "active", PLUG_KIND_DISCRETE, node, 1);
  if (strchr (moves, 'p') != NULL)
    plug_header_add_value (header, "parent", PLUG_KIND_DISCRETE, node, (float) parent);
  return node;
}

float *
values_of (const PlugHeader *header, float *frame, const char *name)
{
  for (guint i = 0; i < header->n_properties; i++) {
    g_autofree char *candidate = plug_header_dup_property_name (header, (int) i);

    if (g_str_equal (candidate, name))
      return frame + header->properties[i].offset;
  }
  ck_abort_msg ("there is no property %s", name);
  return frame;
}

void
assert_properties (const PlugHeader *header, const char *expected)
{
  g_autoptr (GString) names = g_string_new (NULL);

  for (guint i = 0; i < header->n_properties; i++) {
    g_autofree char *name = plug_header_dup_property_name (header, (int) i);

    g_string_append_printf (names, "%s%s", i > 0 ? " " : "", name);
  }
  ck_assert_str_eq (names->str, expected);
}

float *
new_frame (const PlugHeader *header)
{
  return g_memdup2 (header->defaults, (header->n_values + 1) * sizeof (float));
}
