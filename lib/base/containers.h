/* What GLib's containers lack. */
#pragma once

#include <glib.h>

/* Loops in which @item, a Type *, is each pointer of a GPtrArray, or points to each element of a
 * GArray. They go by index, so the array may grow meanwhile. The outer loop runs once, only to
 * declare the index. */
#define PLUG_FOR_POINTERS(Type, item, array) \
  PLUG_FOR_INDICES (Type, item, array, g_ptr_array_index (array, item##_index))
#define PLUG_FOR_ELEMENTS(Type, item, array) \
  PLUG_FOR_INDICES (Type, item, array, &g_array_index (array, Type, item##_index))
/* NOLINTBEGIN(bugprone-macro-parentheses): @Type and @item make a declaration. */
#define PLUG_FOR_INDICES(Type, item, array, value) \
  for (guint item##_index = 0; item##_index == 0; item##_index = 1) \
    for (Type * item; item##_index < (array)->len && (item = (value), TRUE); item##_index++)

/* A loop over the GTreeNodes of @tree, in order. */
#define PLUG_FOR_TREE(entry, tree) \
  for (GTreeNode *entry = g_tree_node_first (tree); entry != NULL; entry = g_tree_node_next (entry))
/* NOLINTEND(bugprone-macro-parentheses) */

/* An array that calls @clear on each element that it drops. */
static inline GArray *
plug_array_new (guint element_size, GDestroyNotify clear)
{
  GArray *array = g_array_new (FALSE, FALSE, element_size);

  g_array_set_clear_func (array, clear);
  return array;
}

/* Zeroed memory, never NULL, which @pool frees with g_free(). */
static inline gpointer
plug_pool_allocate (GPtrArray *pool, gsize n_items, gsize item_size)
{
  g_ptr_array_add (pool, g_malloc0_n (n_items + 1, item_size));
  return pool->pdata[pool->len - 1];
}
