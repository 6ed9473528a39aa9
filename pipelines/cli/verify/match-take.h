/* Compares a take that is not exact with its sources: by the SHA-256 that it has of each, and then
 * as the conversion did when it read its result back. */
#pragma once

#include "input/source.h"
#include "verify/check.h"

/* @take is the entry of @check, open. */
void cli_match_take (CliCheck *check, const CliSource *take);
