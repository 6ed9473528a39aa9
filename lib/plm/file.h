/* An open .plm file. Once opened and scanned it does not change, unless its input is unseekable,
 * so any number of readers may share it. No message names the file: the caller does that. */
#pragma once

#include "plm/index.h"
#include "plm/input.h"

typedef struct {
  PlugPlmInput input;
  /* With an unseekable input this starts empty, and its one reader adds to it. */
  PlugPlmIndex *index;
  /* Strings that say where the file is cut or damaged. Only a scan finds them all; after one, the
   * file is complete if there are none. */
  GPtrArray *faults;

  /* Private. */
  gboolean is_scanned;
  gboolean has_entry_points;
  struct _PlugPlmSplitter *splitter; /* has seen all of PLUME's Frames, or is NULL */
} PlugPlmFile;

/* Takes @input, even on failure. Reads the stored index, or scans a file that has none. */
PlugPlmFile *plug_plm_file_open (const PlugPlmInput *input, GError **error);
PlugPlmFile *plug_plm_file_open_path (const char *path, GError **error);
PlugPlmFile *plug_plm_file_open_bytes (GBytes *bytes, GError **error);
void plug_plm_file_free (PlugPlmFile *file);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (PlugPlmFile, plug_plm_file_free)

/* Reads every record, unless opening did so, to find all faults and fill in the index's counts. */
gboolean plug_plm_file_scan (PlugPlmFile *file, GError **error);

/* What a fault in its blocks or records means for this file. */
char *plug_plm_file_describe_fault (const PlugPlmFile *file, const GError *fault);

typedef gboolean (*PlugPlmWriteFunc) (GBytes *bytes, gpointer user_data, GError **error);

/* Writes a finished file with every sound record of @file unchanged, in checksummed blocks and with
 * an index. This also makes a cut or damaged file whole. The index gets the sources and options
 * that file->index has, and file->faults says what was lost. */
gboolean plug_plm_file_copy (
    PlugPlmFile *file, PlugPlmWriteFunc write, gpointer user_data, GError **error);
