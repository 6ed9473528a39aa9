#include "model/match.h"

#include "base/error.h"
#include "model/remap.h"

#include <string.h>

#define N_EXAMPLES 5 /* of names, in a message */

PlugMatch *
plug_match_new (PlugHeader *header, gboolean everything)
{
  PlugMatch *match = g_new (PlugMatch, 1);

  match->header = plug_header_ref (header);
  match->nodes = g_new0 (PlugWant, header->n_nodes + 1);
  match->properties = g_new0 (gboolean, header->n_properties + 1);
  for (guint i = 0; i < header->n_nodes; i++)
    match->nodes[i] = everything ? PLUG_WANT_POSE : PLUG_WANT_NOTHING;
  for (guint i = 0; i < header->n_properties; i++)
    match->properties[i] = everything;
  return match;
}

void
plug_match_free (PlugMatch *match)
{
  plug_header_unref (match->header);
  g_free (match->nodes);
  g_free (match->properties);
  g_free (match);
}

GStrv
plug_split_list (const char *list)
{
  g_auto (GStrv) items = g_strsplit (list != NULL ? list : "", ",", -1);
  g_autoptr (GStrvBuilder) builder = g_strv_builder_new ();

  for (GStrv item = items; *item != NULL; item++) {
    if (*g_strstrip (*item) != '\0')
      g_strv_builder_add (builder, *item);
  }
  return g_strv_builder_end (builder);
}

/* One spelling for all that differ in letter case, outer blanks or the coding of accents. */
static char *
fold (const char *text)
{
  g_autofree char *valid = g_utf8_make_valid (text, -1);
  g_autofree char *folded = g_utf8_casefold (valid, -1);

  return g_strstrip (g_utf8_normalize (folded, -1, G_NORMALIZE_NFC));
}

static gboolean
is_match (GPatternSpec *pattern, const char *text)
{
  g_autofree char *folded = fold (text);

  return g_pattern_spec_match_string (pattern, folded);
}

static gboolean
is_same_name (const char *a, const char *b)
{
  g_autofree char *folded_a = fold (a);
  g_autofree char *folded_b = fold (b);

  return g_str_equal (folded_a, folded_b);
}

static gboolean
matches_node (const PlugHeader *header, int node, GPatternSpec *pattern, const char *glob)
{
  if (is_match (pattern, header->nodes[node].label))
    return TRUE;
  if (strchr (glob, '/') == NULL)
    return FALSE;

  g_autofree char *path = plug_header_dup_node_path (header, node);
  g_autofree char *spelt = g_strconcat (glob[0] == '/' ? "/" : "", path, NULL);

  return is_match (pattern, spelt);
}

static gboolean
matches_property (const PlugHeader *header, int index, GPatternSpec *pattern, const char *glob)
{
  if (plug_header_has_own_name (header, index) &&
      is_match (pattern, header->properties[index].label))
    return TRUE;
  if (strchr (glob, '.') == NULL)
    return FALSE;

  g_autofree char *name = plug_header_dup_property_name (header, index);

  return is_match (pattern, name);
}

static gboolean
is_end_site (const PlugHeader *header, const PlugNode *node)
{
  if (node->parent == PLUG_NONE || node->translation != PLUG_NONE || node->rotation != PLUG_NONE)
    return FALSE;

  const char *joint = header->nodes[node->parent].name;

  return g_str_has_prefix (node->name, joint) && g_str_equal (node->name + strlen (joint), "_End");
}

gboolean
plug_match_add_glob (PlugMatch *match, const char *glob)
{
  const PlugHeader *header = match->header;
  g_autofree char *folded = fold (glob);
  g_autoptr (GPatternSpec) pattern = g_pattern_spec_new (folded);
  gboolean found = FALSE;

  for (guint i = 0; i < header->n_nodes; i++) {
    if (matches_node (header, (int) i, pattern, glob)) {
      match->nodes[i] = PLUG_WANT_POSE;
      found = TRUE;
    }
  }
  for (guint i = 0; i < header->n_nodes; i++) {
    if (is_end_site (header, &header->nodes[i]) &&
        match->nodes[header->nodes[i].parent] == PLUG_WANT_POSE)
      match->nodes[i] = PLUG_WANT_POSE;
  }
  for (guint i = 0; i < header->n_properties; i++) {
    int node = header->properties[i].node;

    if (matches_property (header, (int) i, pattern, glob))
      found = match->properties[i] = TRUE;
    if (node != PLUG_NONE && match->nodes[node] == PLUG_WANT_POSE)
      match->properties[i] = TRUE;
    else if (node != PLUG_NONE && match->properties[i])
      match->nodes[node] = PLUG_WANT_OWNER;
  }
  return found;
}

static void
explain_no_match (const PlugHeader *header, const char *glob, GError **error)
{
  g_autoptr (GString) examples = g_string_new (NULL);
  guint n_names = 0;

  for (guint i = 0; i < header->n_nodes; i++) {
    if (n_names++ < N_EXAMPLES)
      g_string_append_printf (examples, "%s%s", n_names > 1 ? ", " : "", header->nodes[i].label);
  }
  for (guint i = 0; i < header->n_properties; i++) {
    if (plug_header_has_own_name (header, (int) i) && n_names++ < N_EXAMPLES)
      g_string_append_printf (
          examples, "%s%s", n_names > 1 ? ", " : "", header->properties[i].label);
  }
  if (n_names > N_EXAMPLES)
    g_string_append_printf (examples, " and %u more", n_names - N_EXAMPLES);
  plug_set_error (error, PLUG_ERROR_NOT_FOUND,
      "\"%s\" matches no node or property; the stream has %s", glob,
      n_names > 0 ? examples->str : "none");
}

static gboolean
fail_to_choose (const PlugHeader *header, const char *choice, GError **error)
{
  g_autoptr (GString) offers = g_string_new (NULL);

  for (guint i = 0; i < header->n_sets; i++)
    g_string_append_printf (
        offers, "%s%s=%s", i > 0 ? ", " : "", header->sets[i].group, header->sets[i].name);
  return plug_fail (error, PLUG_ERROR_NOT_FOUND, "cannot choose \"%s\"; the stream offers %s",
      choice, header->n_sets > 0 ? offers->str : "no groups");
}

static const PlugSet *
find_set (const PlugHeader *header, const char *choice)
{
  g_auto (GStrv) names = g_strsplit (choice, "=", 2);

  for (guint i = 0; i < header->n_sets && g_strv_length (names) == 2; i++) {
    const PlugSet *set = &header->sets[i];

    if (is_same_name (set->group, names[0]) && is_same_name (set->name, names[1]))
      return set;
  }
  return NULL;
}

gboolean
plug_match_choose (PlugMatch *match, const char *choice, GError **error)
{
  const PlugHeader *header = match->header;
  const PlugSet *chosen = find_set (header, choice);

  if (chosen == NULL)
    return fail_to_choose (header, choice, error);

  g_autoptr (GHashTable) rejected = g_hash_table_new (g_str_hash, g_str_equal);

  for (guint i = 0; i < header->n_sets; i++) {
    if (!g_str_equal (header->sets[i].group, chosen->group))
      continue;
    for (GStrv name = header->sets[i].properties; *name != NULL; name++)
      g_hash_table_add (rejected, *name);
  }
  for (GStrv name = chosen->properties; *name != NULL; name++)
    g_hash_table_remove (rejected, *name);

  for (guint i = 0; i < header->n_properties; i++)
    match->properties[i] &= !g_hash_table_contains (rejected, header->properties[i].name);
  return TRUE;
}

PlugMatch *
plug_match_carry (const PlugMatch *match, PlugHeader *header)
{
  g_autoptr (PlugRemap) remap = plug_remap_new (match->header, header);
  PlugMatch *carried = plug_match_new (header, FALSE);

  for (guint i = 0; i < header->n_nodes; i++) {
    if (remap->source_nodes[i] != PLUG_NONE)
      carried->nodes[i] = match->nodes[remap->source_nodes[i]];
  }
  for (guint i = 0; i < header->n_properties; i++) {
    if (remap->source_properties[i] != PLUG_NONE)
      carried->properties[i] = match->properties[remap->source_properties[i]];
  }
  return carried;
}

/* Each of two choices in one group would drop the other's set, and leave nothing. */
static gboolean
check_choices_agree (const PlugHeader *header, GStrv choices, GError **error)
{
  for (GStrv later = choices; *later != NULL; later++) {
    const PlugSet *set = find_set (header, *later);

    for (GStrv earlier = choices; set != NULL && earlier < later; earlier++) {
      const PlugSet *other = find_set (header, *earlier);

      if (other != NULL && other != set && g_str_equal (other->group, set->group))
        return plug_fail (error, PLUG_ERROR_INVALID,
            "\"%s\" and \"%s\" are alternatives: choose one", *earlier, *later);
    }
  }
  return TRUE;
}

PlugMatch *
plug_match_parse (
    PlugHeader *header, const char *globs, const char *choices, gboolean strict, GError **error)
{
  g_auto (GStrv) glob_list = plug_split_list (globs);
  g_auto (GStrv) choice_list = plug_split_list (choices);
  g_autoptr (PlugMatch) match = plug_match_new (header, glob_list[0] == NULL);

  for (GStrv glob = glob_list; *glob != NULL; glob++) {
    if (!plug_match_add_glob (match, *glob) && strict) {
      explain_no_match (header, *glob, error);
      return NULL;
    }
  }
  if (!check_choices_agree (header, choice_list, error))
    return NULL;
  for (GStrv choice = choice_list; *choice != NULL; choice++) {
    if (!plug_match_choose (match, *choice, strict ? error : NULL) && strict)
      return NULL;
  }
  return g_steal_pointer (&match);
}
