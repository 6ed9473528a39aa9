#pragma once

#include "formats/tables.h"
#include "take/source.h"

/* The tables that a stream of samples can be exported as: markers, inputs and LSL signals. */
PlugTableList *cli_stream_list_tables (const CliStream *stream, GError **error);
