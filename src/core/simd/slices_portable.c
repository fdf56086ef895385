#include "core/simd/slices.h"

/* Move bits between the mask's places and the low end, a run of the mask at a time. */
BB_INLINE uint64_t
move_runs(uint64_t bits, uint64_t mask, bool gather)
{
	uint64_t moved = 0;

	for (int done = 0; mask != 0;)
	{
		uint64_t run = mask & ~(mask + (mask & -mask));
		int start = __builtin_ctzll(run);

		moved |= gather ? (bits & run) >> (start - done) : bits << (start - done) & run;
		done += 64 - __builtin_clzll(run) - start;
		mask ^= run;
	}
	return moved;
}

#define extract(bits, mask) move_runs(bits, mask, true)
#define deposit(bits, mask) move_runs(bits, mask, false)
#define KERNELS bb_slices_portable
#include "core/simd/slices_loops.h"
