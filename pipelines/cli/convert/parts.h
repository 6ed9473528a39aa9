/* An option such as --rate applies to every output if it is given once, wherever it stands. Given
 * again after an -o, each applies to the outputs that follow it. The command line is then split
 * into parts: runs of outputs with the same options, each a conversion of its own. */
#pragma once

#include "convert/settings.h"

/* Returns the CliSettings of each part, in the order of the outputs. With --out-dir there is one.
 */
GPtrArray *cli_parse_parts (char **arguments, GError **error);
