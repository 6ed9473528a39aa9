/* Making one folder tree after the pattern of another, with its times, modes and links.
 *
 * Each function makes the counterpart of @entry at @path. None follows a link that is at @path, and
 * none replaces a folder. Folders are made first and finished last, by every shard. In between, one
 * that is read-only is made writable when that is needed. Errors do not name @entry. */
#pragma once

#include "common/outfile.h"
#include "common/tree.h"
#include "exact/original.h"

typedef enum {
  CLI_MIRROR_FAILED,
  CLI_MIRROR_MADE,
  CLI_MIRROR_UP_TO_DATE,
} CliMirrored;

/* Makes the output folder @path, which may be a link, and those above it. It becomes the
 * counterpart of @root, unless that is NULL or no folder, or it exists for some other use: it has
 * other rights for the group and others than @root, or holds a name that is not in the set @names.
 */
gboolean cli_mirror_make_root (
    CliTreeEntry *root, const char *path, GHashTable *names, GError **error);

/* For any other folder. If this fails, write nothing under @path: it may be a link that leads
 * anywhere. */
gboolean cli_mirror_make_folder (
    CliTreeEntry *entry, const char *path, gboolean may_replace, GError **error);

/* Gives their times and modes to the counterparts of the folders in @trees, an array of listings.
 * Every shard does this after its own files, so the last to end leaves every folder right. */
void cli_mirror_finish_folders (const GPtrArray *trees, const char *out_dir);

/* Copies a file and compares the copy, or makes a link. What is there already is up to date if it
 * has the same bytes or text, and otherwise an error unless it @may_replace. Special and unreadable
 * entries are errors. */
CliMirrored cli_mirror_copy (
    const CliTreeEntry *entry, const char *path, gboolean may_replace, GError **error);

/* For a file that is not a plain copy: open it, write and sync it, and name it. @status has the
 * time and mode that it gets. */
CliOutfile *cli_mirror_open (
    const CliTreeEntry *entry, const char *path, gboolean may_replace, GError **error);
gboolean cli_mirror_give_name (CliOutfile *file, const struct stat *status, GError **error);

/* For one that is up to date: mends its time and mode, and removes any partial file for it. */
void cli_mirror_keep (const CliTreeEntry *entry, const char *path, const struct stat *status);

/* Removes the partial files that killed runs left in @path, the counterpart of @folder, unless
 * their relative paths are in @kept. It could take one from a shard that has yet to lock it. */
void cli_mirror_sweep (const CliTreeEntry *folder, const char *path, GHashTable *kept);

/* Removes a file or link that an earlier run made for @entry. */
gboolean cli_mirror_remove (const CliTreeEntry *entry, const char *path, GError **error);

/* Sets the error for a @path that exists and is not up to date. */
CliMirrored cli_mirror_fail_as_different (const char *path, GError **error);

/* The time and mode for the file that @entry, an exact .plm, stores. @original has microseconds, so
 * the nanoseconds are the .plm's if its time agrees. */
struct stat cli_mirror_get_stored_status (const CliTreeEntry *entry, const PlugOriginal *original);
