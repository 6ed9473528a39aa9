/* Biovision hierarchy files. docs/file-formats.md says what is read, guessed and written. */
#pragma once

#include "formats/reader.h"
#include "formats/writer.h"

/* @unit is metres per unit of the file. With 0 it is guessed from the size of the skeleton. */
PlugReader *plug_bvh_reader_new (double unit);

/* With a @unit of 0, lengths are in the unit that the stream was imported in, or else in cm. */
PlugWriter *plug_bvh_writer_new (double unit);
