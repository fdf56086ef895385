/* Stepping in just before a Gather node starts its workers. */
#ifndef BB_GATHER_H
#define BB_GATHER_H

extern void bb_gather_init(void);

#endif
