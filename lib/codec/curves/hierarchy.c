#include "codec/curves/hierarchy.h"

#include "model/frame.h"

static void
find_parents (PlugHierarchy *hierarchy, const PlugHeader *header, const PlugClip *clip)
{
  GArray *parents = g_array_new (TRUE, FALSE, sizeof (guint));
  g_autofree guint *last_child = g_new0 (guint, header->n_nodes + 1);

  for (guint node = 0; node < header->n_nodes; node++) {
    guint n_frames = header->nodes[node].moving_parent != PLUG_NONE ? clip->n_frames : 1;

    for (guint frame = 0; frame < n_frames; frame++) {
      int parent = plug_frame_get_parent (header, plug_clip_frame (clip, frame), (int) node);

      if (parent == PLUG_NONE || last_child[parent] == node + 1)
        continue;
      last_child[parent] = node + 1;
      hierarchy->n_children[parent]++;
      g_array_append_val (parents, parent);
    }
    hierarchy->first_parent[node + 1] = parents->len;
  }
  hierarchy->parents = (guint *) g_array_free (parents, FALSE);
}

/* Depth first from the leaves upwards, filling the order from its end. That keeps a limb together,
 * and keeps the header's order wherever that is depth first already. */
static gboolean
sort_nodes (PlugHierarchy *hierarchy, guint n_nodes)
{
  g_autofree guint *n_waiting = g_memdup2 (hierarchy->n_children, (n_nodes + 1) * sizeof (guint));
  g_autofree guint *ready = g_new (guint, n_nodes + 1);
  guint n_ready = 0;
  guint n_unsorted = n_nodes;

  for (guint node = 0; node < n_nodes; node++) {
    if (n_waiting[node] == 0)
      ready[n_ready++] = node;
  }
  while (n_ready > 0) {
    guint node = hierarchy->order[--n_unsorted] = ready[--n_ready];

    for (guint i = hierarchy->first_parent[node]; i < hierarchy->first_parent[node + 1]; i++) {
      if (--n_waiting[hierarchy->parents[i]] == 0)
        ready[n_ready++] = hierarchy->parents[i];
    }
  }
  return n_unsorted == 0;
}

PlugHierarchy *
plug_hierarchy_new (const PlugHeader *header, const PlugClip *clip)
{
  g_autoptr (PlugHierarchy) hierarchy = g_new0 (PlugHierarchy, 1);

  hierarchy->order = g_new0 (guint, header->n_nodes + 1);
  hierarchy->first_parent = g_new0 (guint, header->n_nodes + 1);
  hierarchy->n_children = g_new0 (guint, header->n_nodes + 1);
  find_parents (hierarchy, header, clip);
  return sort_nodes (hierarchy, header->n_nodes) ? g_steal_pointer (&hierarchy) : NULL;
}

void
plug_hierarchy_free (PlugHierarchy *hierarchy)
{
  g_free (hierarchy->order);
  g_free (hierarchy->first_parent);
  g_free (hierarchy->parents);
  g_free (hierarchy->n_children);
  g_free (hierarchy);
}
