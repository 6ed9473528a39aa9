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
  N_NAMES
};

typedef struct {
  CliPairing *pairing;
  GPtrArray *sources;  /* of CliTreeEntry */
  GHashTable *by_name; /* the checks, by their path within the archive */
  gboolean has_folder; /* otherwise the archive is only some files */
} Work;

static GStrv
list_names (const char *relative)
{
  g_autofree char *stem = cli_path_dup_stem (relative);
  GStrv names = g_new0 (char *, N_NAMES + 1);

  names[AS_EXACT] = g_strconcat (relative, ".plm", NULL);
  names[AS_COPY] = g_strdup (relative);
  names[AS_TAKE] = g_strconcat (stem, ".plm", NULL);
  return names;
}

/* The end of @path after one more of its folders, or NULL. */
static const char *
drop_folder (const char *path)
{
  const char *slash = strchr (path, '/');

  return slash != NULL ? slash + 1 : NULL;
}

static gboolean
is_within (const char *path, const char *folder)
{
  gsize size = strlen (folder);

  return size > 0 && strncmp (path, folder, size) == 0 &&
      (path[size] == '\0' || path[size] == '/' || folder[size - 1] == '/');
}

static char *
dup_real_path (const char *path)
{
  char *real = realpath (path, NULL);

  return real != NULL ? real : g_canonicalize_filename (path, NULL);
}

/* Adds the entries of @root to @entries. One that lies within any of @others, which are real paths,
 * belongs to those. In a folder that is both archive and source, the archive is the .plm files. */
static void
list_tree (CliPairing *pairing, const char *root, char *const *others, gboolean is_archive,
    GPtrArray *entries)
{
  GPtrArray *tree = cli_tree_list (root, NULL);
  g_autofree char *real_root = dup_real_path (root);

  g_ptr_array_add (pairing->trees, tree);
  PLUG_FOR_POINTERS (CliTreeEntry, entry, tree) {
    g_autofree char *real =
        g_build_filename (real_root, entry->parent != NULL ? entry->relative : NULL, NULL);
    gboolean is_own = *entry->relative != '\0' || entry->kind == CLI_TREE_UNREADABLE;

    for (char *const *other = others; *other != NULL && is_own; other++) {
      if (g_str_equal (*other, real_root) && entry->kind != CLI_TREE_UNREADABLE)
        is_own = entry->kind != CLI_TREE_FOLDER && cli_is_named_as_plm (real) == is_archive;
      else if (is_within (*other, real_root) && entry->kind != CLI_TREE_UNREADABLE)
        is_own = !is_within (real, *other);
    }
    if (is_own)
      g_ptr_array_add (entries, entry);
  }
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
  if (!work->has_folder && work->pairing->checks->len == 1)
    return g_ptr_array_index (work->pairing->checks, 0);

  g_autofree char *path = g_canonicalize_filename (source->path, NULL);
  CliCheck *check = NULL;

  for (const char *end = path; end != NULL && check == NULL; end = drop_folder (end))
    check = find_check_at (work, source, end);
  return check;
}

/* A take also holds the files in which its sources keep data, as a .gltf does in its buffers.
 * @holders gets @check for their real paths. */
static void
claim_side_files (GHashTable *holders, const CliTreeEntry *source, CliCheck *check)
{
  const CliSourceCheck pair = { .entry = source };

  if (source->kind != CLI_TREE_FILE || cli_check_is_named_after (check, &pair, ".plm") ||
      !cli_is_named_as_plm (check->entry->path))
    return;

  g_auto (GStrv) paths =
      plug_format_list_side_files (plug_format_for_path (source->path), source->path);

  for (char **path = paths; *path != NULL; path++)
    g_hash_table_insert (holders, dup_real_path (*path), check);
}

static void
pair_sources (const Work *work)
{
  g_autoptr (GHashTable) holders = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);
  g_autoptr (GHashTable) parents = g_hash_table_new (NULL, NULL);
  g_autoptr (GPtrArray) unpaired = g_ptr_array_new ();

  PLUG_FOR_POINTERS (CliTreeEntry, source, work->sources) {
    CliCheck *check = find_check (work, source);

    g_hash_table_add (parents, (gpointer) source->parent);
    if (check == NULL) {
      g_ptr_array_add (unpaired, source);
    } else {
      cli_check_add_source (check, source);
      claim_side_files (holders, source, check);
    }
  }
  PLUG_FOR_POINTERS (const CliTreeEntry, source, unpaired) {
    g_autofree char *real = source->kind == CLI_TREE_FILE ? dup_real_path (source->path) : NULL;
    CliCheck *check = real != NULL ? g_hash_table_lookup (holders, real) : NULL;

    /* What a missing folder holds is missing too, and is named instead. */
    if (g_hash_table_contains (parents, source))
      continue;
    if (check == NULL && !work->has_folder && source->parent != NULL) {
      work->pairing->n_passed_over++;
      continue;
    }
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
  g_autofree char *real_source = source != NULL ? dup_real_path (source) : NULL;
  g_auto (GStrv) real_paths = g_new0 (char *, g_strv_length ((char **) paths) + 1);
  Work work = { pairing, sources, by_name, FALSE };

  pairing->source = source;
  pairing->checks = g_ptr_array_new_with_free_func ((GDestroyNotify) cli_check_free);
  pairing->trees = g_ptr_array_new_with_free_func ((GDestroyNotify) g_ptr_array_unref);
  for (guint i = 0; paths[i] != NULL; i++) {
    real_paths[i] = dup_real_path (paths[i]);
    work.has_folder |= g_file_test (paths[i], G_FILE_TEST_IS_DIR);
    pairing->is_inside_source |= source != NULL && is_within (real_paths[i], real_source);
    list_tree (pairing, paths[i], (char *[]){ real_source, NULL }, TRUE, entries);
  }
  if (source != NULL)
    list_tree (pairing, source, real_paths, FALSE, sources);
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
