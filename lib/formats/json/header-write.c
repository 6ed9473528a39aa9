#include "base/containers.h"
#include "base/unique-name.h"
#include "base/wire.h"
#include "formats/csv/conventions.h"
#include "formats/json/header.h"
#include "formats/json/json.h"
#include "formats/json/printer.h"
#include "model/origin.h"
#include "model/source-angles.h"

GStrv
plug_json_name_properties (const PlugHeader *header)
{
  g_autoptr (GHashTable) taken = plug_name_set_new ();
  GStrv names = g_new0 (char *, header->n_properties + 1);

  /* Labels are distinct within a node, but a scalar can be called "Hips.rotation". */
  for (guint i = 0; i < header->n_properties; i++) {
    g_autofree char *name = plug_header_dup_property_name (header, (int) i);

    names[i] = g_strdup (plug_unique_name (taken, name));
  }
  return names;
}

static gboolean
has_default (const PlugProperty *property)
{
  return plug_float_to_bits (property->default_value) != 0 ||
      (property->kind == PLUG_KIND_DISCRETE && property->node != PLUG_NONE);
}

static gboolean
is_plain (const PlugProperty *property)
{
  return property->kind == PLUG_KIND_SCALAR && property->node == PLUG_NONE;
}

gboolean
plug_json_needs_header (const PlugHeader *header, const PlugJsonTiming *timing)
{
  for (guint i = 0; i < header->n_properties; i++) {
    if (!is_plain (&header->properties[i]) || has_default (&header->properties[i]))
      return TRUE;
  }

  /* The heading of a table's times is not worth a header that some programs cannot read. */
  PLUG_FOR_TREE (entry, header->metadata) {
    if (!g_str_equal (g_tree_node_key (entry), PLUG_CSV_TIME_COLUMN))
      return TRUE;
  }
  return timing->rate.n != PLUG_JSON_BARE_RATE || timing->rate.d != 1 || timing->times != NULL ||
      timing->gaps->len > 0 || header->player_id != 0 || header->n_nodes > 0 || header->n_sets > 0;
}

/* Opens the object @key of the header ahead of its first member, so that an empty one is left out.
 */
static void
open_once (GString *out, const char *key, gboolean *opened)
{
  if (*opened)
    return;
  *opened = TRUE;
  plug_json_add_line_key (out, 2, key);
  plug_json_open (out, '{');
}

static void
write_metadata (const PlugHeader *header, GString *out)
{
  gboolean opened = FALSE;

  PLUG_FOR_TREE (entry, header->metadata) {
    const char *key = g_tree_node_key (entry);

    /* Values are written with their origins added. */
    if (g_str_equal (key, PLUG_JSON_HOLD_METADATA) || plug_source_angles_has_key (key) ||
        g_str_has_prefix (key, PLUG_ORIGIN_KEY_PREFIX))
      continue;
    open_once (out, "metadata", &opened);
    plug_json_add_line_key (out, 3, key);
    plug_json_add_string (out, g_tree_node_value (entry));
  }
  g_string_append (out, opened ? "}" : "");
}

static void
write_groups (const PlugHeader *header, GString *out)
{
  gboolean opened = FALSE;

  for (guint i = 0; i < header->n_sets; i++) {
    const PlugSet *set = &header->sets[i];

    open_once (out, "groups", &opened);
    if (i == 0 || !g_str_equal (set[-1].group, set->group)) {
      g_string_append (out, i > 0 ? "}" : "");
      plug_json_add_line_key (out, 3, set->group);
      plug_json_open (out, '{');
    }
    plug_json_open_member (out, set->name, '[');
    for (GStrv name = set->properties; *name != NULL; name++)
      plug_json_add_string (out, *name);
    g_string_append_c (out, ']');
  }
  g_string_append (out, opened ? "}}" : "");
}

static void
write_nodes (const PlugHeader *header, GString *out)
{
  if (header->n_nodes == 0)
    return;
  plug_json_add_line_key (out, 2, "nodes");
  plug_json_open (out, '[');
  for (const PlugNode *node = header->nodes; node < header->nodes + header->n_nodes; node++) {
    plug_json_break_line (out, 3);
    plug_json_open (out, '{');
    plug_json_add_string_member (out, "name", node->name);
    if (node->id != NULL)
      plug_json_add_string_member (out, "id", node->id);
    if (node->parent != PLUG_NONE)
      plug_json_add_int_member (out, "parent", node->parent);
    plug_json_add_transform (out, &node->rest);
    g_string_append_c (out, '}');
  }
  g_string_append_c (out, ']');
}

static void
write_property (const PlugProperty *property, const char *name, GString *out)
{
  plug_json_add_line_key (out, 3, name);
  plug_json_open (out, '{');
  if (property->kind != PLUG_KIND_SCALAR)
    plug_json_add_string_member (out, "kind", plug_kind_name (property->kind));
  if (property->node != PLUG_NONE)
    plug_json_add_int_member (out, "node", property->node);
  if (!plug_kind_is_motion (property->kind) && !g_str_equal (property->name, name))
    plug_json_add_string_member (out, "name", property->name);
  if (property->axes[0] != '\0')
    plug_json_add_string_member (out, "axes", property->axes);
  g_string_append_c (out, '}');
}

static void
write_properties (const PlugHeader *header, const char *const *names, GString *out)
{
  gboolean opened = FALSE;

  for (guint i = 0; i < header->n_properties; i++) {
    open_once (out, "properties", &opened);
    write_property (&header->properties[i], names[i], out);
  }
  g_string_append (out, opened ? "}" : "");
}

static void
write_defaults (const PlugHeader *header, const char *const *names, GString *out)
{
  gboolean opened = FALSE;

  for (guint i = 0; i < header->n_properties; i++) {
    if (!has_default (&header->properties[i]))
      continue;
    open_once (out, "defaults", &opened);
    plug_json_add_key (out, names[i]);
    plug_json_add_floats (out, &header->properties[i].default_value, 1);
  }
  g_string_append (out, opened ? "}" : "");
}

void
plug_json_write_header (const PlugHeader *header, PlugBound bound, const PlugJsonTiming *timing,
    const char *const *names, GString *out)
{
  plug_json_open (out, '{');
  plug_json_add_line_key (out, 2, "version");
  plug_json_add_int (out, PLUG_JSON_VERSION);
  plug_json_add_line_key (out, 2, "name");
  plug_json_add_string (out, header->name);
  if (header->player_id != 0) {
    plug_json_add_line_key (out, 2, "player_id");
    plug_json_add_int (out, header->player_id);
  }
  plug_json_timing_write (timing, out);
  if (!plug_bound_is_lossless (bound)) {
    plug_json_add_line_key (out, 2, "bound");
    plug_json_open (out, '{');
    plug_json_add_key (out, "tolerance");
    plug_json_add_double (out, bound.tolerance);
    plug_json_add_key (out, "distance");
    plug_json_add_double (out, bound.distance);
    g_string_append_c (out, '}');
  }
  if (plug_header_get_metadata (header, PLUG_JSON_HOLD_METADATA) != NULL) {
    plug_json_add_line_key (out, 2, "hold");
    plug_json_add_word (out, "true");
  }
  write_metadata (header, out);
  write_groups (header, out);
  write_nodes (header, out);
  write_properties (header, names, out);
  write_defaults (header, names, out);
  g_string_append_c (out, '}');
}
