/* Writing files so that they survive full pipes, power cuts and network shares. Functions that
 * return FALSE set errno. */
#pragma once

#include <glib.h>
#include <stdatomic.h>

/* Writes all of @data, even if @fd is non-blocking. A wait for a pipe or device ends with
 * ECANCELED once @is_cancelled is set or, if that is NULL, once the command is interrupted. */
gboolean cli_write_all (int fd, gconstpointer data, gsize size, const atomic_bool *is_cancelled);

/* Claims the file that @fd writes until @fd is closed. FALSE means that another writer has it.
 * Readers are not held up, and a file system without locks is no failure. */
gboolean cli_lock_file (int fd);

/* Whether another writer has claimed the file at @path. */
gboolean cli_file_is_locked (const char *path);

/* Waits until the disk has what was written. Succeeds if @fd cannot be synced, as a pipe. */
gboolean cli_sync_file (int fd);

/* The same for the entry of @path in its folder, without which a power cut can lose a new file. */
gboolean cli_sync_name (const char *path);

/* Makes the folder @path and those above it, and syncs their names. */
gboolean cli_make_folders (const char *path);

/* For a call that has failed to change the folder that holds @path. If that was for lack of
 * permission, this lets the owner write there, and says whether to try again. Another process may
 * undo that at once, so @n_tries, which starts at 0, allows for several. It keeps errno. */
gboolean cli_unlock_folder_of (const char *path, guint *n_tries);

/* Fails with EEXIST if @to exists, unless it @may_replace. */
gboolean cli_rename (const char *from, const char *to, gboolean may_replace);

/* @path without its extension. A leading dot only hides a file. */
char *cli_path_dup_stem (const char *path);
