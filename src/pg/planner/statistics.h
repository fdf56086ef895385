/*
 * What ANALYZE keeps about the members of a bitmap column: the commonest ids in a standard MCELEM
 * slot, and a summary of the rest in a slot of our own. Frequencies are of the rows that are not
 * null.
 */
#ifndef BB_PLANNER_STATISTICS_H
#define BB_PLANNER_STATISTICS_H

/* From the range that pg_statistic.h leaves for private use. */
#define BB_STATISTIC_KIND_SUMMARY 25186

/* The numbers in that slot. */
enum
{
	BB_SUMMARY_CARDINALITY, /* the mean */
	BB_SUMMARY_FREQUENCY,	/* of a typical id that is not among the commonest */
	BB_SUMMARY_NUMBERS
};

#endif
