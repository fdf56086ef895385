/* The paths of the scan and of the choice, for the files that make them and their plans. */
#ifndef BB_SCAN_PATHS_H
#define BB_SCAN_PATHS_H

#include "pg/compat.h"

#include "nodes/extensible.h"
#include "nodes/pathnodes.h"

/* A path whose rows come in order has that index's IndexOptInfo and direction in custom_private. */
extern const CustomPathMethods bb_scan_path_methods;

extern const CustomPathMethods bb_choice_path_methods;
extern const CustomScanMethods bb_choice_methods;

/*
 * It takes the first path if any of the bitmaps has at most its number of members, or if an index
 * of that path's scan finds at most so many rows.
 */
extern Path *bb_choice_path(Path *small, Path *large, List *bitmaps, List *most_members,
							int most_rows);

extern void bb_prune_partitions(PlannerInfo *root, RelOptInfo *rel);

#endif
