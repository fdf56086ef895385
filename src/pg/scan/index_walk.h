/*
 * Going through a btree's entries for the members of a bitmap, in the order of their ids, in either
 * direction. Where members lie far apart it descends to each. Where they lie close it steps along
 * the index, and leaps to the next member when too many entries in a row are not members.
 */
#ifndef BB_SCAN_INDEX_WALK_H
#define BB_SCAN_INDEX_WALK_H

#include "pg/compat.h"

#include "access/genam.h"
#include "access/relscan.h"
#include "nodes/execnodes.h"

#include "core/bitmap/reader.h"
#include "pg/scan/plan.h"

/* Stepping over this many entries takes about as long as a descent. */
#define BB_STEPS_PER_DESCENT 16

typedef struct BbIndexWalk
{
	const BbDriverPlan *plan;
	Relation index;
	IndexScanDesc scan;
	MemoryContext memory; /* of the scan */
	int width;			  /* of an id in the index */
	bool is_descending;	  /* the index's column is */

	/* The limits, and among them two keys for the range of ids that the scan is in. */
	ScanKey keys;
	ScanKey range;
	List *values; /* of the limits */

	BbReader members;
	int64_t least; /* there is no entry outside these ids */
	int64_t greatest;
	double density; /* entries for each id between them */
	int64_t first;	/* the scan's range */
	int64_t last;
	ScanDirection past_end; /* which end of the members the walk is beyond, if any */
	bool is_new;			/* it is beyond both */
	int64_t id;				/* of the entry in hand */
} BbIndexWalk;

/* The lists start at the driver's own limits and values. */
extern void bb_index_walk_open(BbIndexWalk *walk, const BbDriverPlan *plan, List *limits,
							   List *values, ScanState *node);
extern void bb_index_walk_close(BbIndexWalk *walk);

/*
 * Get ready for these ids, with the limits computed in the context's per-tuple memory, which must
 * be current now and in later calls. Gives how many of the ids the index may have.
 */
extern double bb_index_walk_start(BbIndexWalk *walk, const BbSource *ids, ExprContext *context);

/* Forwards is to greater ids. The row's place, or NULL at the end. */
extern ItemPointer bb_index_walk_next(BbIndexWalk *walk, ScanDirection direction);

/* Let go of the index's page, for which VACUUM would wait. */
extern void bb_index_walk_stop(BbIndexWalk *walk);

#endif
