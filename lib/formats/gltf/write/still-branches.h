/* Fitting keys takes time for every node in every frame, and most of a character's joints, as those
 * of its hair and clothes, never move on their parents. */
#pragma once

#include "model/header.h"

/* A sealed header with the same frames as @header. What hangs still from a node is replaced by one
 * node that reaches as far, so keys that keep a bound for the result keep it for @header too. */
PlugHeader *plug_header_fold_still_branches (PlugHeader *header);
