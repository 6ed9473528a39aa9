/* Decodes the streams of a recording, only to see that they can be. plm/check.h checks the
 * container around them. Audio needs a decoder that the library lacks, so of that, this checks only
 * the CRC of each FLAC frame. */
#pragma once

#include "plm/file.h"

/* Appends a string to @faults for each stream that has packets which do not decode, or that is in
 * an unknown encoding. */
void plug_plume_check_streams (PlugPlmFile *file, GPtrArray *faults);
