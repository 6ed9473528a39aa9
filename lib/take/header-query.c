/* What applications can read of a header. The library itself reads the fields. */
#include "model/header.h"

static gboolean
is_sealed (const PlugHeader *header)
{
  return header != NULL && header->bytes != NULL;
}

static gboolean
has_node (const PlugHeader *header, int node)
{
  return is_sealed (header) && (guint) node < header->n_nodes;
}

static gboolean
has_property (const PlugHeader *header, int property)
{
  return is_sealed (header) && (guint) property < header->n_properties;
}

void
plug_header_get_rate (const PlugHeader *header, guint *numerator, guint *denominator)
{
  g_return_if_fail (is_sealed (header) && numerator != NULL && denominator != NULL);

  *numerator = header->rate_n;
  *denominator = header->rate_d;
}

const char *
plug_header_get_name (const PlugHeader *header)
{
  g_return_val_if_fail (is_sealed (header), NULL);

  return header->name;
}

int
plug_header_get_n_values (const PlugHeader *header)
{
  g_return_val_if_fail (is_sealed (header), 0);

  return (int) header->n_values;
}

const float *
plug_header_get_defaults (const PlugHeader *header)
{
  g_return_val_if_fail (is_sealed (header), NULL);

  return header->defaults;
}

int
plug_header_get_n_nodes (const PlugHeader *header)
{
  g_return_val_if_fail (is_sealed (header), 0);

  return (int) header->n_nodes;
}

const char *
plug_header_get_node_name (const PlugHeader *header, int node)
{
  g_return_val_if_fail (has_node (header, node), NULL);

  return header->nodes[node].label;
}

int
plug_header_get_node_parent (const PlugHeader *header, int node)
{
  g_return_val_if_fail (has_node (header, node), PLUG_NONE);

  return header->nodes[node].parent;
}

const PlugTransform *
plug_header_get_node_rest (const PlugHeader *header, int node)
{
  g_return_val_if_fail (has_node (header, node), NULL);

  return &header->nodes[node].rest;
}

int
plug_header_get_n_properties (const PlugHeader *header)
{
  g_return_val_if_fail (is_sealed (header), 0);

  return (int) header->n_properties;
}

const char *
plug_header_get_property_name (const PlugHeader *header, int property)
{
  g_return_val_if_fail (has_property (header, property), NULL);

  return header->properties[property].label;
}

PlugKind
plug_header_get_property_kind (const PlugHeader *header, int property)
{
  g_return_val_if_fail (has_property (header, property), PLUG_KIND_SCALAR);

  return header->properties[property].kind;
}

int
plug_header_get_property_node (const PlugHeader *header, int property)
{
  g_return_val_if_fail (has_property (header, property), PLUG_NONE);

  return header->properties[property].node;
}

int
plug_header_get_property_offset (const PlugHeader *header, int property)
{
  g_return_val_if_fail (has_property (header, property), 0);

  return (int) header->properties[property].offset;
}

int
plug_header_find_node (const PlugHeader *header, const char *name)
{
  g_return_val_if_fail (is_sealed (header) && name != NULL, PLUG_NONE);

  for (guint i = 0; i < header->n_nodes; i++) {
    if (g_str_equal (header->nodes[i].label, name))
      return (int) i;
  }
  return PLUG_NONE;
}

int
plug_header_find_property (const PlugHeader *header, int node, const char *name)
{
  g_return_val_if_fail (is_sealed (header) && name != NULL, PLUG_NONE);

  for (guint i = 0; i < header->n_properties; i++) {
    if (header->properties[i].node == node && g_str_equal (header->properties[i].label, name))
      return (int) i;
  }
  return PLUG_NONE;
}
