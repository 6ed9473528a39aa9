#include "verify/pairing.h"

#include "base/containers.h"
#include "common/disk.h"
#include "common/stored.h"
#include "formats/format.h"

/* The names that the archive may have for a source, from the likeliest. */
enum {
  AS_EXACT,
  AS_COPY,
  AS_TAKE,
  AS_TAKE_OF_STORED, /* "a.plm" for the exact "a.bvh.plm" */
  N_NAMES
};

typedef struct {
  CliPairing *pairing;
  GPtrArray *sources;   /* of CliTreeEntry */
  GHashTable *by_name;  /* the checks, by their path within the archive */
  gboolean is_one_file; /* the archive is, and not a folder or several files */
} Work;

static GStrv
list_names (const char *relative)
{
  g_autofree char *stem = cli_path_dup_stem (relative);
  g_autofree char *stored_stem =
      cli_path_dup_stem (cli_is_named_as_plm (relative) ? stem : relative);
  GStrv names = g_new0 (char *, N_NAMES + 1);

  names[AS_EXACT] = g_strconcat (relative, ".plm", NULL);
  names[AS_COPY] = g_strdup (relative);
  names[AS_TAKE] = g_strconcat (stem, ".plm", NULL);
  names[AS_TAKE_OF_STORED] = g_strconcat (stored_stem, ".plm", NULL);
  return names;
}

/* The end of @path after one more of its folders, or NULL. */
static const char *
drop_folder (const char *path)
{
  const char *slash = strchr (path, '/');

  return slash != NULL ? slash + 1 : NULL;
}

/* Whether @entry, or a folder between it and the root, is among @roots. */
static gboolean
is_within (const CliTreeEntry *entry, GHashTable *roots)
{
  while (entry->parent != NULL && !g_hash_table_contains (roots, entry))
    entry = entry->parent;
  return entry->parent != NULL;
}

/* Adds the entries of @tree to @entries, but for those within @others, the roots of the other side.
 * This goes by inodes, since a mount gives a folder a second path that no link explains. In a
 * folder that is both archive and source, the archive is the .plm files. */
static void
add_own_entries (const GPtrArray *tree, GHashTable *others, gboolean is_archive, GPtrArray *entries)
{
  gboolean is_shared = g_hash_table_contains (others, g_ptr_array_index (tree, 0));

  PLUG_FOR_POINTERS (CliTreeEntry, entry, tree) {
    gboolean is_own = is_shared
        ? entry->kind != CLI_TREE_FOLDER && cli_is_named_as_plm (entry->path) == is_archive
        : *entry->relative != '\0' && !is_within (entry, others);

    if (is_own || entry->kind == CLI_TREE_UNREADABLE)
      g_ptr_array_add (entries, entry);
  }
}

/* A conversion that is not exact follows links to folders, and makes folders of them. */
static GPtrArray *
list_source (const char *source, const GPtrArray *archives)
{
  g_autoptr (GHashTable) folders = g_hash_table_new (g_str_hash, g_str_equal);

  PLUG_FOR_POINTERS (const GPtrArray, tree, archives) {
    PLUG_FOR_POINTERS (const CliTreeEntry, entry, tree) {
      if (entry->kind == CLI_TREE_FOLDER)
        g_hash_table_add (folders, entry->relative);
    }
  }
  return cli_tree_list_following (source, folders);
}

/* A file that was named is at the place in the archive that most of its path fits. */
static char *
dup_place (const CliTreeEntry *entry, GHashTable *wanted)
{
  g_autofree char *path = g_canonicalize_filename (entry->path, NULL);

  for (const char *end = path; entry->parent == NULL && end != NULL; end = drop_folder (end)) {
    if (g_hash_table_contains (wanted, end))
      return g_strdup (end);
  }
  return g_strdup (entry->relative);
}

static void
add_checks (Work *work, const GPtrArray *entries, gboolean expects_sources)
{
  g_autoptr (GHashTable) wanted = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);

  PLUG_FOR_POINTERS (const CliTreeEntry, source, work->sources) {
    g_autofree char **names = list_names (source->relative);

    for (guint i = 0; i < N_NAMES; i++)
      g_hash_table_add (wanted, names[i]);
  }
  PLUG_FOR_POINTERS (const CliTreeEntry, entry, entries) {
    g_autofree char *place = dup_place (entry, wanted);
    CliCheck *check = cli_check_new (entry);

    check->lacks_source = expects_sources;
    g_ptr_array_add (work->pairing->checks, check);
    if (!g_hash_table_contains (work->by_name, place))
      g_hash_table_insert (work->by_name, g_steal_pointer (&place), check);
  }
}

static CliCheck *
find_check_at (const Work *work, const CliTreeEntry *source, const char *relative)
{
  g_auto (GStrv) names = list_names (relative);
  CliCheck *found[N_NAMES];

  for (guint i = 0; i < N_NAMES; i++) {
    found[i] = g_hash_table_lookup (work->by_name, names[i]);
    if (i != AS_COPY && found[i] != NULL && found[i]->entry->kind != CLI_TREE_FILE)
      found[i] = NULL;
  }
  /* An exact archive keeps a link. Any other converts the file that it leads to. */
  if (source->kind == CLI_TREE_LINK && g_file_test (source->path, G_FILE_TEST_IS_REGULAR))
    return found[AS_COPY] != NULL ? found[AS_COPY] : found[AS_TAKE];
  if (source->kind != CLI_TREE_FILE)
    return found[AS_COPY];

  if (found[AS_EXACT] == NULL && found[AS_COPY] == NULL && found[AS_TAKE] == NULL)
    return found[AS_TAKE_OF_STORED] != NULL && cli_path_is_exact (source->path)
        ? found[AS_TAKE_OF_STORED]
        : NULL;

  /* "a.b.plm" may be the exact file of "a.b", or the take of "a.b.bvh". */
  CliCheck *other = found[AS_COPY] != NULL ? found[AS_COPY] : found[AS_TAKE];

  return found[AS_EXACT] != NULL &&
          (other == NULL || cli_path_is_exact (found[AS_EXACT]->entry->path))
      ? found[AS_EXACT]
      : other;
}

static CliCheck *
find_check (const Work *work, const CliTreeEntry *source)
{
  if (source->parent != NULL)
    return find_check_at (work, source, source->relative);
  /* Two files that were named belong together, whatever their names. */
  if (work->is_one_file && work->pairing->checks->len == 1)
    return g_ptr_array_index (work->pairing->checks, 0);

  g_autofree char *path = g_canonicalize_filename (source->path, NULL);
  CliCheck *check = NULL;

  for (const char *end = path; end != NULL && check == NULL; end = drop_folder (end))
    check = find_check_at (work, source, end);
  return check;
}

/* A take also holds the files in which its sources keep data, as a .gltf does in its buffers.
 * @holders gets @check for those of @sources, a table of entries, that are such files. */
static void
claim_side_files (
    GHashTable *holders, GHashTable *sources, const CliTreeEntry *source, CliCheck *check)
{
  const CliSourceCheck pair = { .entry = source };

  if (source->kind != CLI_TREE_FILE || cli_check_is_named_after (check, &pair, ".plm") ||
      !cli_is_named_as_plm (check->entry->path))
    return;

  g_auto (GStrv) paths =
      plug_format_list_side_files (plug_format_for_path (source->path), source->path);

  for (char **path = paths; *path != NULL; path++) {
    CliTreeEntry found = { 0 };
    gpointer side = stat (*path, &found.status) == 0 ? g_hash_table_lookup (sources, &found) : NULL;

    if (side != NULL)
      g_hash_table_insert (holders, side, check);
  }
}

static void
pair_sources (const Work *work)
{
  g_autoptr (GHashTable) holders = cli_tree_table_new ();
  g_autoptr (GHashTable) sources = cli_tree_table_new ();
  g_autoptr (GHashTable) parents = g_hash_table_new (NULL, NULL);
  g_autoptr (GPtrArray) unpaired = g_ptr_array_new ();

  PLUG_FOR_POINTERS (CliTreeEntry, source, work->sources)
    g_hash_table_add (sources, source);
  PLUG_FOR_POINTERS (CliTreeEntry, source, work->sources) {
    CliCheck *check = find_check (work, source);

    g_hash_table_add (parents, (gpointer) source->parent);
    if (check == NULL) {
      g_ptr_array_add (unpaired, source);
    } else {
      cli_check_add_source (check, source);
      claim_side_files (holders, sources, source, check);
    }
  }
  PLUG_FOR_POINTERS (const CliTreeEntry, source, unpaired) {
    CliCheck *check = g_hash_table_lookup (holders, source);

    /* What a missing folder holds is missing too, and is named instead. */
    if (g_hash_table_contains (parents, source))
      continue;
    if (check == NULL)
      g_ptr_array_add (work->pairing->checks, check = cli_check_new (NULL));
    cli_check_add_source (check, source);
  }
}

CliPairing *
cli_pairing_new (char *const *paths, const char *source)
{
  CliPairing *pairing = g_new0 (CliPairing, 1);
  g_autoptr (GPtrArray) entries = g_ptr_array_new ();
  g_autoptr (GPtrArray) sources = g_ptr_array_new ();
  g_autoptr (GHashTable) by_name = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);
  g_autoptr (GHashTable) archive_roots = cli_tree_table_new ();
  g_autoptr (GHashTable) source_roots = cli_tree_table_new ();
  Work work = { pairing, sources, by_name, !g_file_test (paths[0], G_FILE_TEST_IS_DIR) };

  pairing->source = source;
  pairing->checks = g_ptr_array_new_with_free_func ((GDestroyNotify) cli_check_free);
  pairing->trees = g_ptr_array_new_with_free_func ((GDestroyNotify) g_ptr_array_unref);
  for (; *paths != NULL; paths++) {
    GPtrArray *tree = cli_tree_list (*paths, NULL);

    g_ptr_array_add (pairing->trees, tree);
    g_hash_table_add (archive_roots, g_ptr_array_index (tree, 0));
  }

  GPtrArray *source_tree = source != NULL ? list_source (source, pairing->trees) : NULL;

  if (source_tree != NULL) {
    pairing->root = g_ptr_array_index (source_tree, 0);
    g_hash_table_add (source_roots, (gpointer) pairing->root);
    add_own_entries (source_tree, archive_roots, FALSE, sources);
    PLUG_FOR_POINTERS (const CliTreeEntry, entry, source_tree)
      pairing->is_inside_source |= g_hash_table_contains (archive_roots, entry);
  }
  PLUG_FOR_POINTERS (const GPtrArray, tree, pairing->trees)
    add_own_entries (tree, source_roots, TRUE, entries);
  if (source_tree != NULL)
    g_ptr_array_add (pairing->trees, source_tree);
  add_checks (&work, entries, source != NULL && g_file_test (source, G_FILE_TEST_IS_DIR));
  pair_sources (&work);
  return pairing;
}

void
cli_pairing_free (CliPairing *pairing)
{
  g_ptr_array_unref (pairing->checks);
  g_ptr_array_unref (pairing->trees);
  g_free (pairing);
}
