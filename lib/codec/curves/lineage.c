#include "codec/curves/lineage.h"

#include "codec/curves/parts.h"

void
plug_lineage_clear (PlugLineage *lineage)
{
  for (guint level = 0; level < G_N_ELEMENTS (lineage->places); level++)
    plug_rows_clear (&lineage->places[level]);
}

void
plug_lineage_reset (
    PlugLineage *lineage, const PlugHeader *header, const PlugClip *clip, guint8 *is_used)
{
  if (clip->n_frames > lineage->capacity) {
    plug_lineage_clear (lineage);
    lineage->capacity = clip->n_frames;
  }
  lineage->header = header;
  lineage->clip = clip;
  lineage->is_used = is_used;
  lineage->depth = 0;
}

static void
apply_part (PlugLineage *lineage, guint level, guint part)
{
  const PlugHeader *header = lineage->header;
  const PlugNode *node = &header->nodes[lineage->nodes[level]];
  int property = plug_part_property (node, part);
  PlugPartValues values = { plug_part_rest (node, part), 0 };

  if (property != PLUG_NONE) {
    values = (PlugPartValues){ lineage->clip->values + header->properties[property].offset,
      header->n_values };
    if (lineage->is_used != NULL)
      lineage->is_used[property] = TRUE;
  }
  plug_place_apply (lineage->places[level], lineage->places[part == 0 ? level - 1 : level],
      plug_part_kind (part), values, lineage->clip->n_frames);
}

PlugRows
plug_lineage_get_place (PlugLineage *lineage, int node)
{
  int path[PLUG_MAX_GUIDED_DEPTH];
  guint depth = 0;

  for (; node != PLUG_NONE; node = lineage->header->nodes[node].parent) {
    if (depth == PLUG_MAX_GUIDED_DEPTH)
      return (PlugRows){ 0 };
    path[depth++] = node;
  }
  if (lineage->places[0].first == NULL)
    lineage->places[0] = plug_place_new_world (lineage->capacity);

  for (guint level = 1; level <= depth; level++) {
    guint n_wanted = level < depth ? PLUG_N_PARTS : 1;

    if (lineage->places[level].first == NULL)
      lineage->places[level] = plug_rows_new (PLUG_N_PLACE_ROWS, lineage->capacity);
    if (level > lineage->depth || lineage->nodes[level] != path[depth - level] ||
        lineage->n_parts[level] > n_wanted) {
      lineage->depth = level;
      lineage->nodes[level] = path[depth - level];
      lineage->n_parts[level] = 0;
    }
    while (lineage->n_parts[level] < n_wanted)
      apply_part (lineage, level, lineage->n_parts[level]++);
  }
  return lineage->places[depth];
}
