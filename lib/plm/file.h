/* An open .plm file. Once opened and scanned it does not change, unless its input is unseekable, so
 * any number of readers may share it. Errors do not name the file: the caller does that. */
#pragma once

#include "plm/index.h"
#include "plm/record-reader.h"
#include "plm/scene-hooks.h"

typedef struct {
  PlugPlmInput input;
  /* With an unseekable input this starts empty, and its one reader adds to it. */
  PlugPlmIndex *index;
  /* Strings that say where the file is cut or damaged. Only a scan finds them all; after one, the
   * file is complete if there are none. */
  GPtrArray *faults;

  /* Private. */
  gboolean is_open; /* once open, @index is never replaced */
  gboolean is_scanned;
  gboolean has_entry_points; /* reading can begin at any block that the index lists */
  GBytes *stored_index;      /* its message, or NULL */
  gboolean has_index_moved;
  GHashTable *misplaced; /* the offsets of stray copies of blocks */
  const PlugPlmSceneDecoder *scene_decoder;
  gpointer scanned_scene; /* its state after all the file's Frames, or NULL before a scan */
} PlugPlmFile;

/* For plug_plume_open(), which users call. */
PlugPlmFile *plug_plm_file_open (
    const PlugPlmInput *input, const PlugPlmSceneDecoder *scene_decoder, GError **error);
void plug_plm_file_free (PlugPlmFile *file);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (PlugPlmFile, plug_plm_file_free)

static inline gboolean
plug_plm_file_is_seekable (const PlugPlmFile *file)
{
  return file->input.size != PLUG_PLM_UNSEEKABLE;
}

/* For a warning about packets whose setup is nowhere to be found. */
#define PLUG_PLM_ORPHANS_TEXT "the header of a stream is lost, so its data cannot be read"

/* Reads every record, unless opening did so, to find all faults and fill in the index's counts. */
gboolean plug_plm_file_scan (PlugPlmFile *file, GError **error);

/* The message for a fault that a record reader has found in @file. */
char *plug_plm_file_describe_fault (const PlugPlmFile *file, const GError *fault);

/* A reader of its records, from the top. */
PlugPlmRecordReader *plug_plm_file_read_records (const PlugPlmFile *file);
