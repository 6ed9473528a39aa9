#include "convert/exact-entry.h"

#include "base/error.h"
#include "common/kind.h"
#include "common/mirror.h"
#include "common/report.h"
#include "convert/pack.h"
#include "convert/verbatim.h"

#include <errno.h>
#include <unistd.h>

#define SUFFIX ".plm"

typedef struct {
  const CliExactTree *tree;
  const CliTreeEntry *entry;
  char *copy;   /* where it goes if it is copied */
  char *packed; /* and if it is stored */
  CliSurvey survey;
  CliExactResult result;
} Job;

static void
job_clear (Job *job)
{
  g_free (job->copy);
  g_free (job->packed);
  cli_survey_clear (&job->survey);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Job, job_clear)

gboolean
cli_exact_tree_holds (const CliExactTree *tree, const char *path)
{
  CliTreeEntry found = { 0 };

  return lstat (path, &found.status) == 0 && g_hash_table_contains (tree->inputs, &found);
}

static void
report_skipped (Job *job, const char *output)
{
  cli_print ("%s: skipped, %s is up to date", job->entry->path, output);
  job->result.n_skipped = 1;
}

/* A file of the name NAME.plm is no obstacle, since it becomes NAME.plm.plm. */
static const char *
why_no_suffix (const Job *job)
{
  g_autofree char *relative = g_strconcat (job->entry->relative, SUFFIX, NULL);
  const CliTreeEntry *other = g_hash_table_lookup (job->tree->claims, relative);
  struct stat status;

  if (other != NULL && (other->kind == CLI_TREE_FOLDER || other->kind == CLI_TREE_LINK))
    return "a link or folder has its name with " SUFFIX " added";
  if (lstat (job->packed, &status) != 0 && errno == ENAMETOOLONG)
    return "its name is too long to have " SUFFIX " added";
  return NULL;
}

/* A file that was a take in an earlier run may be none now, or the reverse. Its earlier output, at
 * @path, would be restored under the same name. */
static gboolean
is_stale (const Job *job, const char *path)
{
  g_autofree char *name = g_path_get_basename (job->entry->relative);
  struct stat status;

  if (lstat (path, &status) != 0 || S_ISDIR (status.st_mode) ||
      cli_exact_tree_holds (job->tree, path))
    return FALSE;
  /* No copy is named as a .plm, so one that is belongs to another file. */
  if (path == job->copy)
    return !cli_is_named_as_plm (path);

  g_autoptr (PlugExactFile) exact = S_ISREG (status.st_mode) ? cli_verbatim_open (path) : NULL;

  return exact != NULL && g_strcmp0 (exact->original->name, name) == 0;
}

static gboolean
copy (Job *job, const char *reason, GError **error)
{
  const CliTreeEntry *entry = job->entry;
  guint64 size = (guint64) entry->status.st_size;

  /* The file was named on the command line, and lies in the output folder. */
  if (entry->parent == NULL && cli_is_same_file (entry->path, job->copy)) {
    report_skipped (job, job->copy);
    return TRUE;
  }

  CliMirrored outcome = cli_mirror_copy (entry, job->copy, job->tree->settings->force, error);

  if (outcome == CLI_MIRROR_UP_TO_DATE)
    report_skipped (job, job->copy);
  if (outcome != CLI_MIRROR_MADE)
    return outcome != CLI_MIRROR_FAILED;
  if (entry->kind == CLI_TREE_LINK) {
    cli_print ("%s: copied, as a link", entry->path);
    size = 0;
  } else {
    cli_print ("%s: copied, %s%s%s%s", entry->path, cli_size (size).text,
        reason != NULL ? " (" : "", reason != NULL ? reason : "", reason != NULL ? ")" : "");
  }
  job->result = (CliExactResult){ .n_copied = 1, .size_before = size, .size_after = size };
  return TRUE;
}

static gboolean
write_packed (Job *job, gboolean may_replace, GError **error)
{
  const CliTreeEntry *entry = job->entry;
  g_autoptr (CliOutfile) file = cli_mirror_open (entry, job->packed, may_replace, error);
  guint64 size = 0;

  if (file == NULL || !cli_pack (entry->path, &job->survey, file, &size, error) ||
      !cli_tree_entry_check_unchanged (entry, error) ||
      !cli_mirror_give_name (file, &entry->status, error))
    return FALSE;
  job->result = (CliExactResult){
    .n_stored = 1, .size_before = (guint64) entry->status.st_size, .size_after = size
  };
  cli_pack_warn_if_unplayable (entry->path, &job->survey);
  cli_print ("%s: %s to %s, exact", entry->path, cli_size (job->result.size_before).text,
      cli_size (size).text);
  return TRUE;
}

static gboolean
pack (Job *job, GError **error)
{
  const CliSettings *settings = job->tree->settings;
  CliPacked earlier = CLI_PACKED_OTHER;
  struct stat status;

  if (cli_exact_tree_holds (job->tree, job->packed))
    return plug_fail (error, PLUG_ERROR_INVALID, CLI_REPLACES_INPUT, job->packed);
  if (settings->force || lstat (job->packed, &status) != 0 || S_ISDIR (status.st_mode))
    return write_packed (job, settings->force, error);
  if (S_ISREG (status.st_mode))
    earlier = cli_pack_compare (job->entry->path, &job->survey, job->packed);
  if (earlier == CLI_PACKED_OTHER)
    return cli_mirror_fail_as_different (job->packed, error);
  /* The time and mode that are restored are those inside the file. */
  if (earlier == CLI_PACKED_OLD_STATUS)
    return write_packed (job, TRUE, error);
  cli_mirror_keep (job->entry, job->packed, &job->entry->status);
  report_skipped (job, job->packed);
  return TRUE;
}

/* Sets @reason, which may stay NULL, if a file that looks like a take is only copied. */
static gboolean
choose (Job *job, gboolean *is_packed, const char **reason, GError **error)
{
  const CliSettings *settings = job->tree->settings;
  const CliSurvey *survey = &job->survey;
  const char *path = job->entry->path;
  const PlugFormat *plm = plug_format_find ("plm");

  if (!cli_survey_init (&job->survey, path, &settings->hints, error))
    return FALSE;
  if (job->entry->parent == NULL)
    cli_pack_warn_of_side_files (path, survey, settings->inputs);

  gboolean is_plm = (survey->is_take && survey->format == plm) || cli_is_named_as_plm (path);

  if (!is_plm && !survey->is_take) {
    if (plug_format_for_path (path) != NULL && !g_str_has_suffix (path, ".txt"))
      *reason = survey->is_still ? "it has no animation" : survey->why_unplayable;
    return TRUE;
  }
  *reason = why_no_suffix (job);
  *is_packed = *reason == NULL;
  /* A copy of it would be taken for one of the archive's own files. */
  return *is_packed || !is_plm ||
      plug_fail (error, PLUG_ERROR_INVALID, "not stored, since %s; rename it", *reason);
}

static gboolean
convert (Job *job, GError **error)
{
  const char *refusal = g_hash_table_lookup (job->tree->refusals, job->entry);
  gboolean is_packed = FALSE;
  const char *reason = NULL;

  if (!cli_tree_entry_check (job->entry, error))
    return FALSE;
  if (refusal != NULL)
    return plug_fail (error, PLUG_ERROR_INVALID, "not stored, since %s", refusal);
  if (job->entry->kind == CLI_TREE_FILE && !choose (job, &is_packed, &reason, error))
    return FALSE;

  const char *other = is_packed ? job->copy : job->packed;
  gboolean has_stale = is_stale (job, other);

  if (has_stale && !job->tree->settings->force)
    return cli_mirror_fail_as_different (other, error);
  if (is_packed ? !pack (job, error) : !copy (job, reason, error))
    return FALSE;
  if (has_stale && !cli_mirror_remove (job->entry, other, error))
    return FALSE;
  if (has_stale)
    cli_note ("%s is removed, since %s replaces it", other, is_packed ? job->packed : job->copy);
  return TRUE;
}

CliExactResult
cli_exact_entry_convert (const CliExactTree *tree, const CliTreeEntry *entry)
{
  g_auto (Job) job = { .tree = tree, .entry = entry };
  g_autoptr (GError) error = NULL;

  job.copy = g_build_filename (tree->settings->out_dir, entry->relative, NULL);
  job.packed = g_strconcat (job.copy, SUFFIX, NULL);
  if (convert (&job, &error))
    return job.result;
  /* An interruption is reported once, at the end. */
  if (cli_check_not_interrupted (NULL))
    cli_error ("%s: %s", entry->path, error->message);
  return (CliExactResult){ .n_failed = 1 };
}
