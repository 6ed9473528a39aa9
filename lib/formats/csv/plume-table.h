/* Writes one of a PLUME recording's tables (see plume/tables.h) as CSV. */
#pragma once

#include "formats/writer.h"

/* The writer is given samples of all types, and keeps the rows of the table called @name. */
PlugWriter *plug_table_writer_new (const char *name);
